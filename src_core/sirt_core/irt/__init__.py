"""Item response theory: item models, quadrature, fitting, scoring and diagnostics."""
