"""From answers to a score."""
