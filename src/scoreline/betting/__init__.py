"""Bookmakers' offers, staking plans and settlement."""
