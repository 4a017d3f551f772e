"""The odds columns that offers are read from."""

import polars as pl
import pytest

import scoreline as sl

from support import FOOTBALL_DATA_DIRECTORY, requires_real_data


@requires_real_data
@pytest.mark.parametrize(
    ("season", "line_column", "average_prefix", "best_prefix"),
    [("2122", "AHh", "Avg", "Max"), ("1718", "BbAHh", "BbAv", "BbMx")],
)
def test_football_data_handicaps_and_best_odds_are_read(
    season, line_column, average_prefix, best_prefix
):
    path = FOOTBALL_DATA_DIRECTORY / "E0" / f"{season}.csv"
    raw_table = pl.read_csv(path, infer_schema_length=None).sort("HomeTeam", "AwayTeam")
    table = sl.read(path).table().sort("home", "away")
    actual = table["average_handicap", "average_handicap_away", "best_draw", "best_over"]
    raw_columns = [line_column, f"{average_prefix}AHA", f"{best_prefix}D", f"{best_prefix}>2.5"]
    assert actual.rows() == raw_table[raw_columns].rows()
