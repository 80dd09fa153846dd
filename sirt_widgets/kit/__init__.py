"""What every widget stands on: the base class, slow work, export, figures and code."""
