"""The period that a hindcast covers in any sport: the latest season and the one before."""

from datetime import date

import polars as pl

from scoreline.data.matches import infer_seasons

WARM_UP_MATCHES_PER_TEAM = 5  # before the first match that is scored
MIN_SCORED_MATCH_COUNT = 30


def find_previous_season_start(results: pl.DataFrame) -> date:
    """Return the first date of the second-latest season in `results`, or of its only season."""
    rows = results.select("date", division=0, season=results.get_column("season", default=None))
    seasons = infer_seasons(rows.cast({"season": pl.String}))
    recent_seasons = seasons.unique(maintain_order=True)[-2:]
    return results["date"].filter(seasons.is_in(recent_seasons.implode()))[0]


def find_hindcast_start(results: pl.DataFrame, team_count: int) -> date | None:
    """Return the later of the previous season's start and the end of `team_count` teams' warm-up.

    Return None if fewer than MIN_SCORED_MATCH_COUNT `results` follow the warm-up.
    """
    warm_up_match_count = WARM_UP_MATCHES_PER_TEAM * team_count // 2
    if results.height < warm_up_match_count + MIN_SCORED_MATCH_COUNT:
        return None
    return max(find_previous_season_start(results), results["date"][warm_up_match_count])
