"""Skills over time: filters, the growth model and plans."""
