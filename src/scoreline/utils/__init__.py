"""Errors, logging, text, validation and file helpers. Nothing here knows a sport."""
