"""Forecast evaluation for any sport: the walk-forward engine, scoring rules and sweeps."""
