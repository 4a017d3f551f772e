"""A complete signal that is defined outside the package, with its own columns and states."""

import numpy as np
import polars as pl

import scoreline as sl

from simulation import simulate_leagues
from support import approx, predict_outcomes


class BoxEntries(sl.Signal):
    name = "entries"
    columns = ("home_entries", "away_entries")

    def declare_blocks(self, axis, axis_tuning):
        return [sl.DivisionBlock("entries_offset", sd=0.3), sl.TeamBlock("entries_bias", sd=0.03)]

    def build_observations(self, batch):
        loadings = {"entries_offset": 1.0, "entries_bias": 1.0}
        yield sl.CountObservations(counts=batch.features / 10, weight=8.0, block_loadings=loadings)


def test_custom_signal_fits_saves_updates_and_backtests(tmp_path):
    table = simulate_leagues(0, seasons=2, teams=10, signals=True).table
    home, away = np.random.default_rng(0).poisson(10 * table["home_rate", "away_rate"].to_numpy().T)
    table = table.with_columns(home_entries=home, away_entries=away)
    matches, baseline = sl.read(table, covariates="entries"), sl.Dynamic(signals="goals")
    (default_fit := sl.Dynamic().fit(matches)).save(tmp_path / "without")

    sl.register_signal(BoxEntries())
    fit = (model := sl.Dynamic(signals="goals,entries")).fit(matches)
    assert fit.signals == {"goals": 180, "entries": 180}
    assert sl.load(tmp_path / "without").ratings().equals(default_fit.ratings())

    # With twice the entries and the same goals, a team is more likely to win.
    doubled = table.with_columns(
        pl.col(f"{side}_entries") * (1 + (pl.col(side) == "T00")) for side in ("home", "away")
    )
    doubled_fit = model.fit(sl.read(doubled, covariates="entries"))
    expected = predict_outcomes(fit, "T00", "T01")
    assert predict_outcomes(doubled_fit, "T00", "T01")[0] > expected[0] + 0.05

    model.fit(matches.before("2011-10-01")).save(tmp_path / "with")
    updated_fit = sl.load(tmp_path / "with").update(matches)
    assert predict_outcomes(updated_fit, "T00", "T01") == approx(expected, 1e-9)

    result = sl.backtest(matches, {"entries": model, "goals": baseline}, start="2010-10-01")
    divergence = dict(result.table()["model", "kl_from_market"].rows())
    assert divergence["entries"] < 0.7 * divergence["goals"]
