"""Argument validation at the public entry points."""

import pytest

import scoreline as sl

from reference_tables import build_strengths


@pytest.fixture(scope="module")
def afl_records():
    return sl.afl.invented_competition(seasons=1)


@pytest.fixture(scope="module")
def afl_fit(afl_records):
    return sl.afl.Soldier(draws=100).fit(afl_records)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"runs": 0}, "`runs` must be an integer from 1 to 100,000,000, got 0"),
        ({"seed": -1}, "`seed` must be"),
        ({"jobs": -2}, "`jobs` must be"),
        ({"division": 1}, "`division` must be a string"),
        ({"rules": 3}, "`rules` must be"),
        ({"rules": {"point": 3}}, "`rules`: .* unknown field 'point'"),
        ({"top": 4}, "`top` must be a list"),
        ({"bottom": [19]}, "`bottom` must be an integer from 1 to 18, got 19"),
        ({"deductions": ["Oakhaven"]}, "`deductions` must be a mapping"),
        ({"deductions": {"Oakhaven": 0.5}}, "`deductions` must be an integer"),
        ({"deductions": {"Nobody": 1}}, "`deductions`: no team"),
        ({"games": -1}, "`games` must be"),
    ],
)
def test_invalid_season_option_is_named(league_fit, options, expected_message):
    with pytest.raises(sl.ScorelineError, match=expected_message):
        sl.simulate_season(league_fit, **options)


def test_invalid_draw_type_raises(league_fit):
    with pytest.raises(sl.ScorelineError, match="`draw` must be"):
        sl.simulate_cup(league_fit, None)


def test_model_in_place_of_fit_raises(league_matches):
    with pytest.raises(sl.ScorelineError, match=r"`fit` must be a fit.*got Dynamic"):
        sl.simulate_season(sl.Dynamic(), league_matches)
    with pytest.raises(sl.ScorelineError, match=r"`fit` must be a fit.*got Dynamic"):
        sl.simulate_cup(sl.Dynamic(), "world-cup-2018", league_matches)


def test_season_history_rejects_fit_or_class_as_model(league_fit, league_matches):
    for model in league_fit, sl.Dynamic:
        with pytest.raises(sl.ScorelineError, match="`model` must be an unfitted model"):
            sl.season_history(model, league_matches)


def test_season_history_without_any_fit_raises(league_matches):
    with pytest.raises(sl.ScorelineError, match="`steps` must be"):
        sl.season_history(sl.Dynamic(), league_matches, steps=0)
    with pytest.raises(sl.Undetermined, match="no fit on any of the dates"):
        sl.season_history(sl.Dynamic(), league_matches, steps=1)


def test_matches_of_wrong_type_raise(league_fit, league_matches):
    rows = league_matches.table()
    for call in (
        lambda: sl.league_table(rows),
        lambda: sl.simulate_season(league_fit, rows),
        lambda: sl.season_history(sl.Dynamic(), rows),
        lambda: sl.simulate_season(build_strengths("AB")),
    ):
        with pytest.raises(sl.ScorelineError, match="`matches` must be results"):
            call()


def test_matches_of_other_sport_raise(league_fit, league_matches, afl_fit, afl_records):
    for fit, matches in (afl_fit, league_matches), (league_fit, afl_records):
        with pytest.raises(sl.ScorelineError, match="same sport as the fit"):
            sl.simulate_season(fit, matches)
        with pytest.raises(sl.ScorelineError, match="same sport as the fit"):
            sl.simulate_cup(fit, "world-cup-2018", matches)
    for model, matches in (sl.afl.Soldier(), league_matches), (sl.Dynamic(), afl_records):
        with pytest.raises(sl.ScorelineError):
            sl.season_history(model, matches, steps=2)


def test_custom_fit_with_forecasts_of_other_sport_raises(afl_records):
    with pytest.raises(sl.ScorelineError, match="`fit` must be an AFL fit"):
        sl.simulate_season(build_strengths(afl_records.clubs), afl_records)
