"""The NeighborInspector widget."""
