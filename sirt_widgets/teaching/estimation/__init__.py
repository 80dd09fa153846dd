"""EM, a half-step at a time."""
