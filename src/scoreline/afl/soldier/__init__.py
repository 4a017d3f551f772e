"""SOLDIER: a player-based Monte Carlo model of the margin."""
