"""The Q-matrix editor."""
