"""Jupyter widgets that show which questions of a questionnaire matter for an outcome."""
