"""Football file layouts, their validation, and synthetic data."""
