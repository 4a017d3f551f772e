"""Well-known rating systems, as baselines: Elo, pi-ratings, Massey and Colley."""
