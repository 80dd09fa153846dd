"""Seeded data from any model."""
