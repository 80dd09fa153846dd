"""Predicting the outcome: rules, informativeness, neighbors, evaluation and short forms."""
