"""The Wright map, test information and the checks of a one-trait model."""
