from datetime import date

import polars as pl
import pytest

from support import read_case_frame

BASE_TEAMS = ("Alder", "Birch", "Cedar", "Damson")


def rename_base_teams(*new_names):
    return read_case_frame("base").with_columns(
        pl.col("home", "away").replace(BASE_TEAMS, new_names)
    )


@pytest.fixture
def short_name_results():
    """The base case, with four teams renamed as football-data.co.uk spells four real clubs."""
    return rename_base_teams("Man United", "Tottenham", "Wolves", "Chelsea")


@pytest.fixture
def long_name_results():
    """`short_name_results`, with aliases of the same clubs."""
    return rename_base_teams("Manchester Utd", "Spurs", "Wolverhampton", "Chelsea FC")


@pytest.fixture
def results_factory():
    """A function that builds a table from (day of May 2024, home, away, home goals, away goals)."""

    def build_results(*matches, **columns):
        rows = [(date(2024, 5, day), *fields) for day, *fields in matches]
        schema = "date", "home", "away", "home_goals", "away_goals"
        return pl.DataFrame(rows, schema, orient="row").with_columns(**columns)

    return build_results
