"""Signals: the kinds of match data that the dynamic model learns from, one class for each."""
