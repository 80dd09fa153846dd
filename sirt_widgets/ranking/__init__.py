"""The InformativenessRanking widget."""
