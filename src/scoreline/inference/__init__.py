"""Optimisation and sampling on arrays. Nothing here knows a sport."""
