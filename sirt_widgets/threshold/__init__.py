"""The ThresholdExplorer widget."""
