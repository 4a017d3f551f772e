"""AFL file layouts, their validation and merging, and synthetic data."""
