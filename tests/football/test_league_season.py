"""A division's current season."""

import polars as pl

import scoreline as sl
from scoreline.football.league_season import LeagueSeason

from support import read_case_frame


def test_next_round_holds_each_teams_next_fixture():
    dates = ["2023-08-01", "2024-01-02", "2024-01-06", "2024-01-06", "2024-01-07", "2024-01-20"]
    fixtures = pl.DataFrame(
        {
            "date": dates,
            "home": ["Elm", "Alder", "Alder", "Fir", "Birch", "Hazel"],
            "away": ["Hazel", "Birch", "Elm", "Cedar", "Elm", "Alder"],
        }
    )
    results = read_case_frame("base").with_columns(
        pl.col("date").dt.offset_by("1mo").cast(pl.String)
    )
    fit = sl.Elo().fit(sl.read(pl.concat([results, fixtures], how="diagonal")))
    next_round = LeagueSeason.from_fit(fit).select_next_round()["home", "away"].rows()
    assert next_round == [("Alder", "Birch"), ("Alder", "Elm"), ("Fir", "Cedar")]
