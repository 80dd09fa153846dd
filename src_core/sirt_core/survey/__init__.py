"""Questionnaires: their questions, answers, readers and the bundled data sets."""
