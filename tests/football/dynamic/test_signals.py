"""The built-in signals, the signal interface and the registry."""

import pickle

import numpy as np
import polars as pl
import pytest

import scoreline as sl
from scoreline.football.dynamic.layout import DivisionBlock
from scoreline.football.dynamic.observations import CountObservations, GaussianObservations
from scoreline.football.dynamic.signals.base import Signal
from scoreline.football.dynamic.signals.registry import register_signal

from simulation import simulate_leagues
from support import (
    FOOTBALL_DATA_DIRECTORY,
    approx,
    get_rating,
    read_case,
    read_case_frame,
    requires_real_data,
)


class GoalsCopy(Signal):
    """The goals again, with the given blocks and arguments of `CountObservations`."""

    name = "copy"
    columns = ("home_goals", "away_goals")

    def __init__(self, blocks=(), **arguments):
        self.blocks, self.arguments = blocks, arguments

    def declare_blocks(self, axis, axis_tuning):
        return self.blocks

    def build_observations(self, batch):
        yield CountObservations(**{"counts": batch.features} | self.arguments)


def compute_attack(model, matches):
    return model.fit(matches).ratings()["attack"].to_numpy()


@pytest.mark.parametrize("column_pattern", ["goals", "shots", "xg", "closing"])
def test_signal_affects_ratings_only_when_selected(two_divisions, column_pattern):
    # With 15 teams the dead-rubber index is 0, so goals have no effect through the league table.
    is_first_15 = pl.all_horizontal(pl.col("home", "away") < "T15")
    table = two_divisions.filter(is_first_15, season="2010")
    changed_table = table.with_columns(pl.col(f"^.*{column_pattern}.*$").reverse())
    name = {"closing": "odds"}.get(column_pattern, column_pattern)
    other_names = [signal for signal in ("goals", "shots", "xg", "odds") if signal != name]
    for signals, is_selected in ((None, True), (name, True), (other_names, False)):
        fits = [sl.Dynamic(signals=signals).fit(sl.read(rows)) for rows in (table, changed_table)]
        attack, changed_attack = (fit.ratings()["attack"].to_numpy() for fit in fits)
        assert (np.abs(attack - changed_attack).max() > 1e-9) == is_selected
        assert (name in fits[0].signals) == is_selected


def test_each_signal_reduces_divergence_from_the_market():
    matches = sl.read(simulate_leagues(5, seasons=3, signals=True).table)
    signal_sets = "goals", "goals,shots", "goals,shots,xg", "goals,shots,xg,odds"
    models = {signals: sl.Dynamic(signals=signals) for signals in signal_sets}
    divergences = sl.backtest(matches, models, start="2011-07-01").table()["kl_from_market"]
    assert (np.diff(divergences) < 0).all()


@pytest.mark.parametrize(
    "headings",
    ["B365H B365D B365A", "PSCH PSCD PSCA", "WHCH WHCD WHCA WH>2.5 WH<2.5", "MaxH MaxD MaxA"],
)
def test_odds_signal_accepts_any_bookmaker(headings):
    table = simulate_leagues(0, teams=8, signals=True).table
    columns = [f"closing_{name}" for name in ("home", "draw", "away", "over", "under")]
    renames = dict(zip(columns, headings.split(), strict=False))
    table = table.select(*table.columns[:7], *renames)
    fit, renamed_fit = (sl.Dynamic().fit(sl.read(rows)) for rows in (table, table.rename(renames)))
    assert renamed_fit.signals == {"goals": 56, "odds": 56}
    assert renamed_fit.ratings().equals(fit.ratings())


def test_xg_is_not_rounded():
    def compute_elm_attack(xg):
        table = read_case_frame("base").with_columns(
            home_xg=pl.when(home="Elm").then(xg).otherwise(1.0), away_xg=1.0
        )
        return get_rating(sl.Dynamic().fit(sl.read(table)), "Elm")["attack"]

    assert compute_elm_attack(1.1) < compute_elm_attack(1.2) < compute_elm_attack(1.3)


@requires_real_data
def test_latest_football_data_columns_give_every_signal():
    fit = sl.Dynamic().fit(sl.read(FOOTBALL_DATA_DIRECTORY / "E1" / "2627.csv"))
    assert fit.signals == dict.fromkeys(("goals", "shots", "xg", "odds"), len(fit.matches))


def test_merged_rows_equal_separate_rows():
    """A block that is fixed at zero changes nothing, but gives a signal rows of its own."""
    matches = read_case("base")
    register_signal(GoalsCopy())
    merged_attack = compute_attack(sl.Dynamic(signals="goals,copy"), matches)
    register_signal(GoalsCopy([DivisionBlock("zero", sd=0)], block_loadings={"zero": 1.0}))
    assert compute_attack(sl.Dynamic(signals="goals,copy"), matches) == approx(merged_attack, 1e-12)


def test_signal_with_zero_weight_has_no_effect():
    blocks, matches = [DivisionBlock("offset", sd=1)], read_case("base")
    register_signal(GoalsCopy(blocks, weight=0.0, block_loadings={"offset": 1.0}))
    expected = compute_attack(sl.Dynamic(signals="goals"), matches)
    assert compute_attack(sl.Dynamic(signals="goals,copy"), matches) == approx(expected, 1e-12)


def test_registered_signal_is_used_only_when_named():
    register_signal(GoalsCopy())
    assert [*sl.Dynamic().fit(read_case("base")).signals] == ["goals"]


def test_pickled_model_needs_no_registered_signal(registered_signals):
    register_signal(GoalsCopy())
    pickled_model = pickle.dumps(sl.Dynamic(signals="copy"))
    registered_signals.clear()
    assert [*pickle.loads(pickled_model).fit(read_case("base")).signals] == ["copy"]


@pytest.mark.parametrize("name", ["goals", "Corners", "a,b", "", None])
def test_register_signal_rejects_invalid_name(name):
    signal = GoalsCopy()
    signal.name = name
    with pytest.raises(sl.ScorelineError, match="`signal` must be named"):
        register_signal(signal)


def test_register_signal_rejects_a_class():
    with pytest.raises(sl.ScorelineError, match="`signal` must be an instance"):
        register_signal(GoalsCopy)


@pytest.mark.parametrize(
    ("signal", "message"),
    [
        (GoalsCopy([DivisionBlock("level", sd=1)]), "'level', which already exists"),
        (GoalsCopy(block_loadings={"typo": 1.0}), "'typo', which no signal declares"),
        (GoalsCopy(counts=np.ones(5)), r"`counts` must be an array of shape \(2"),
        (GoalsCopy(counts=np.ones((2, 5))), "'copy' gave observations of 5 matches"),
        (GoalsCopy(counts=-np.ones((2, 5))), "`counts` must be 0 or more"),
    ],
)
def test_invalid_signal_definition_raises(signal, message):
    register_signal(signal)
    with pytest.raises(sl.ScorelineError, match=message):
        sl.Dynamic(signals="copy").fit(read_case("base"))


def test_gaussian_observations_reject_wrong_shape():
    with pytest.raises(sl.ScorelineError, match="`values` must be an array of shape"):
        GaussianObservations(values=np.ones((3, 5)), sd=1.0)
