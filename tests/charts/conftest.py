import polars as pl
import pytest

import scoreline as sl

from support import read_case, read_case_frame


@pytest.fixture(scope="session")
def sampled_fit():
    return sl.Hierarchical(like="Ivy=Elm:1,Fir:3").fit(read_case("base"))


@pytest.fixture(scope="session")
def afl_fit():
    return sl.afl.Soldier(draws=1000).fit(sl.afl.invented_competition(seasons=1))


@pytest.fixture(scope="session")
def backtest_result():
    table = read_case_frame("base").with_columns(odds_home=2.4, odds_draw=3.4, odds_away=3.0)
    return sl.backtest(sl.read(table), sl.Dynamic(), start="2023-09-10")


@pytest.fixture
def read_chart_data():
    def read_columns(chart, *columns):
        """Return the data rows that have `columns`, after checking the Vega-Lite schema."""
        datasets = chart.to_altair().to_dict()["datasets"].values()
        rows = [row for dataset in datasets for row in dataset if {*columns} <= row.keys()]
        return pl.DataFrame(rows).select(columns)

    return read_columns
