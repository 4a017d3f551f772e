"""Understat's list of matches. Its `forecast` is derived from the match's shots, so is ignored."""

from collections import Counter

import polars as pl

from scoreline.data import clubs
from scoreline.readers.layout import Layout, define_columns


def _adapt_cells(cells: pl.DataFrame) -> pl.DataFrame:
    """Infer the division from the clubs. The site covers only top divisions, and names none."""
    teams = cells["home"].drop_nulls().unique()
    club_counts = Counter(club.league for club in map(clubs.lookup_club, teams) if club)
    leagues = [league for league, club_count in club_counts.items() if club_count > len(teams) / 2]
    return cells.with_columns(pl.col("division").fill_null(leagues[0])) if leagues else cells


LAYOUT = Layout(
    "Understat",
    define_columns(
        home="h.title",
        away="a.title",
        home_goals="goals.h",
        away_goals="goals.a",
        home_xg="xG.h",
        away_xg="xG.a",
        division="division",
    ),
    signatures=("h.title a.title",),
    adapt=_adapt_cells,
    file_is_season=True,
)
