import numpy as np

from scoreline.afl.data.layouts import STATISTICS
from scoreline.afl.soldier.ratings import compute_team_ratings

from support import approx


def test_team_ratings_match_their_definitions():
    home = {"inside_50s": 60, "goals": 12, "behinds": 8, "rebound_50s": 30, "marks_inside_50": 15}
    home |= {"tackles": 70, "kicks": 200, "handballs": 100, "clangers": 60}
    away = {"inside_50s": 40, "kicks": 200, "handballs": 150}
    totals = np.array(
        [[[side.get(name, 0) for name in STATISTICS]] for side in (home, away)], float
    )
    assert compute_team_ratings(totals)[0, 0] == approx([0.6, 0.75, 1 / 3, 0.6, 0.25, 0.2, 0.8])
