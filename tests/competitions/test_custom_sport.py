"""A third sport, defined outside the package: best-of-three matches with Bradley-Terry odds."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
import pytest

import scoreline as sl

SET_SCORES = np.array([[0, 1, 2, 2], [2, 2, 1, 0]])  # (side, outcome), by ascending home margin


@dataclass
class SquashHistory:
    rows: pl.DataFrame

    def before(self, day):
        return SquashHistory(self.rows.filter(pl.col("date") < day))

    def played(self):
        return self.rows.drop_nulls("home_score")


class Squash(sl.Sport):
    name = "squash"
    prior_strength_sd, annual_drift_sd, margin_sensitivity = 0.2, 0.3, 0.6

    def is_history(self, value):
        return isinstance(value, SquashHistory)

    def build_score_table(self, history, fit=None):
        return history.rows.with_columns(division=pl.lit("Squash"), season=pl.lit("2030"))

    def predict_scores(self, fit, fixtures):
        probabilities = fit.predict(fixtures)
        scores = np.broadcast_to(SET_SCORES[:, None], (2, *probabilities.shape))
        sensitivity = np.full(fixtures.height, self.margin_sensitivity)
        return sl.ScoreDistributions(scores, probabilities, sensitivity)

    def predict_advance(self, fit, ties, round_rules, difference_variance, first_leg=None):
        return fit.predict(ties)[:, 2:].sum(axis=1)


@dataclass
class SquashFit:
    strengths: dict[str, float]
    training_history: SquashHistory
    sport = Squash()

    def predict(self, fixtures):
        """Return the probability of each of SET_SCORES, with shape (fixture, outcome)."""
        pairs = fixtures["home", "away"].rows()
        log_odds = np.array([self.strengths[home] - self.strengths[away] for home, away in pairs])
        win, loss = 1 / (1 + np.exp([-log_odds, log_odds]))
        return np.column_stack([loss**2, 2 * win * loss**2, 2 * loss * win**2, win**2])


@pytest.fixture
def fit():
    matches = [("A", "B", 2, 0), ("B", "C", 2, 1), ("C", "A", 1, 2)]
    rows = pl.DataFrame(matches, ["home", "away", "home_score", "away_score"], orient="row")
    history = SquashHistory(rows.with_columns(date=date(2030, 1, 1)))
    return SquashFit({"A": 0.5, "B": 0.0, "C": 0.0}, history)


def test_custom_sport_simulates_season(fit):
    season = sl.simulate_season(fit, rules={"points": [1, 0, 0], "meetings": 2}, runs=20_000)
    leader = season.table().row(0, named=True)
    win_probability = fit.predict(pl.DataFrame({"home": "A", "away": "B"}))[0, 2:].sum()
    assert season.fixtures.height == 3
    assert (leader["team"], leader["points"]) == ("A", 2)
    assert leader["points_mean"] == pytest.approx(2 + 2 * win_probability, abs=0.02)
    assert season.what_if(["A beat B", "A 2-0 C"]).table()["p_first"][0] == 1


def test_custom_sport_simulates_cup(fit):
    cup = sl.simulate_cup(fit, {"rounds": [{"name": "final", "teams": ["B", "C"]}]}, runs=20_000)
    assert cup.table()["p_winner"].to_list() == pytest.approx([0.5, 0.5], abs=0.02)
