"""The rating history from a given date, which the charts and the report plot."""

import polars as pl

import scoreline as sl

from simulation import simulate_leagues


def test_history_since_a_date_equals_the_tail_of_the_full_history():
    fit = sl.Dynamic().fit(sl.read(simulate_leagues(0, seasons=4, teams=6).table))
    full_history = fit.history()
    since = full_history["date"].sort()[-40]
    assert fit.history(since=since).equals(full_history.filter(pl.col("date") >= since))
