"""League tables and Monte Carlo simulation of seasons and cups, for any `Sport`."""
