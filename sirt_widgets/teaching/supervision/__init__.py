"""What the distance between two classes does."""
