"""Exact probabilities of one-legged and two-legged ties."""

import numpy as np
import pytest

import scoreline as sl
from scoreline.football.legs import LEAD_RESPONSE

from reference_tables import build_strengths, enumerate_advance_probability
from support import approx

FIT = build_strengths("ABCDEFGH", max_attack=0.4)


def compute_advance_probability(first_team, second_team, fixed=True, **options):
    tie = sl.simulate_tie(FIT, first_team, second_team, fixed=fixed, **options)
    return tie.table()["p_advance"][0]


@pytest.mark.parametrize("away_goals", [False, True])
@pytest.mark.parametrize("first_leg", [None, (0, 0), (3, 0), (1, 2), (2, 2), (40, 0)])
def test_two_legged_tie_matches_enumeration(away_goals, first_leg):
    options = {"away_goals": away_goals, "first_leg": first_leg}
    expected = enumerate_advance_probability(FIT, "F", "C", **options)
    assert compute_advance_probability("F", "C", **options) == approx(expected, 1e-6)


def test_draw_is_split_equally_without_extra_time():
    table = sl.simulate_tie(FIT, "A", "H", legs=1, extra_time=False).table()
    p_home, p_draw, p_away = FIT.predict([("A", "H")]).outcomes()[0]
    assert table["p_advance"].to_list() == approx([p_home + p_draw / 2, p_away + p_draw / 2])
    assert table["p_penalties"].to_list() == approx([p_draw / 2] * 2)


def test_neutral_tie_is_symmetric():
    assert compute_advance_probability("A", "H", legs=1, neutral=True) == approx(
        1 - compute_advance_probability("H", "A", legs=1, neutral=True)
    )


def test_advance_probability_is_mean_over_first_leg_scores():
    options = {"fixed": False, "respond": True, "away_goals": True}
    expected = sum(
        probability * compute_advance_probability("G", "B", first_leg=score, **options)
        for score, probability in np.ndenumerate(FIT.predict([("G", "B")]).grid())
        if probability > 1e-5
    )
    assert compute_advance_probability("G", "B", **options) == approx(expected, 2e-4)


def test_respond_scales_second_leg_rates():
    rates = FIT.predict([("C", "F")]).table()["expected_home", "expected_away"].row(0)
    second_leg = sl.Forecast.from_rates(*(rates * np.exp(LEAD_RESPONSE[::-1, 2])))
    home_goals, away_goals = second_leg.goals
    table = sl.simulate_tie(FIT, "F", "C", first_leg="2-0", respond=True, fixed=True).table()
    assert table["p_normal_time"][1] == approx(second_leg.mean(home_goals - away_goals > 2)[0])


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"legs": 3}, "`legs` must be one of 1 and 2, got 3"),
        ({"legs": 1, "away_goals": True}, "need two legs"),
        ({"legs": 1, "first_leg": "1-0"}, "need two legs"),
        ({"first_leg": "three"}, "`first_leg` must be a score"),
        ({"first_leg": (1, 2, 3)}, "`first_leg` must be a score"),
        ({"first_leg": 3}, "`first_leg` must be a score"),
    ],
)
def test_invalid_tie_option_is_named(options, expected_message):
    with pytest.raises(sl.ScorelineError, match=expected_message):
        sl.simulate_tie(FIT, "A", "B", **options)


def test_model_in_place_of_fit_raises():
    with pytest.raises(sl.ScorelineError, match="`fit` must be a fit"):
        sl.simulate_tie(sl.Dynamic(), "A", "B")


def test_afl_fit_raises():
    records = sl.afl.invented_competition(seasons=1)
    afl_fit = sl.afl.Soldier(draws=100).fit(records)
    with pytest.raises(sl.ScorelineError, match="`fit` must be a football fit"):
        sl.simulate_tie(afl_fit, *records.clubs[:2])
