"""The ItemCurves widget."""
