import numpy as np
import polars as pl
import pytest
from scipy import signal, stats

import scoreline as sl
from scoreline.inference import bootstrap

from backtest_support import backtest_two_divisions
from support import approx


@pytest.mark.parametrize("by", ["season", "division", "promoted"])
def test_breakdown_sums_to_the_overall_table(by):
    result = backtest_two_divisions()
    overall, breakdown = result.table(), result.table(by)
    assert breakdown[by].n_unique() > 1
    totals = breakdown.group_by("model", maintain_order=True).agg(
        pl.col("matches", "unpriced", "result_deviance").sum(),
        log_loss_gap=pl.col("log_loss_gap").dot("matches") / pl.col("matches").sum(),
    )
    assert totals[:2, 1:].to_numpy() == approx(overall[:2, totals.columns[1:]].to_numpy())
    assert overall["unpriced"].to_list() == [0, result.unpriced.height, 0] != [0, 0, 0]


@pytest.mark.parametrize(("against", "reference_index"), [(None, 2), ("elo", 1)])
def test_gaps_are_paired_differences(against, reference_index):
    table = backtest_two_divisions().table(against=against)
    row = table.row(0, named=True)
    for score in ("log_loss", "rps", "brier"):
        assert row[f"{score}_gap"] == approx(row[score] - table[score][reference_index])
        assert row[f"{score}_gap_low"] < row[f"{score}_gap"] < row[f"{score}_gap_high"]
        assert table[f"{score}_gap"][reference_index] is None


@pytest.mark.parametrize("parameter", ["by", "against"])
def test_unknown_breakdown_or_reference_names_the_parameter(parameter):
    with pytest.raises(sl.ScorelineError, match=f"`{parameter}` must be .* got 'team'"):
        backtest_two_divisions().table(**{parameter: "team"})


def test_interval_coverage_holds_for_autocorrelated_errors():
    rng, days = np.random.default_rng(0), 7 * np.arange(200).repeat(10)
    weekly_errors = signal.lfilter([1], [1, -0.4], rng.normal(size=(1000, 200))).repeat(10, axis=1)
    values = weekly_errors + rng.normal(size=weekly_errors.shape)
    low, high = bootstrap.compute_bootstrap_interval(values, days)
    assert ((low < 0) & (high > 0)).mean() > 0.88
    assert (np.abs(stats.ttest_1samp(values, 0, axis=1).statistic) < 1.96).mean() < 0.6
    assert np.isnan(bootstrap.compute_bootstrap_interval(values[0, :30], days[:30])).all()
