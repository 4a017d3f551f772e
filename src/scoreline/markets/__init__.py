"""Bets, their prices, and the probabilities that odds imply."""
