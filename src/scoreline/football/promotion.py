"""Labels for the matches of promoted teams."""

import polars as pl

EARLY_MATCH_COUNT = 5
LABELS = ("first five", "later", "no")
MAX_OFF_SEASON_DAYS = 360  # from the end of one season to the start of the next
SEASON_KEY = ("division", "season")


def label_promoted_matches(results: pl.DataFrame) -> pl.Series:
    """Return one of LABELS for each of `results`, which are in date order.

    A team is promoted if it was not in its division last season, unless it had a negative goal
    difference in another division that season, in which case it was relegated.
    """
    goal_difference = pl.col("home_goals") - pl.col("away_goals")
    appearances = pl.concat(
        results.lazy()
        .with_row_index("match")
        .select("match", "date", *SEASON_KEY, team=side, goal_difference=goal_difference * sign)
        for side, sign in (("home", 1), ("away", -1))
    )
    # A match is early if it is early for either promoted team.
    promoted_matches = (
        appearances.join(_find_promotions(appearances), on=["team", *SEASON_KEY], nulls_equal=True)
        .group_by("match")
        .agg(label_index=(pl.col("match") > pl.col("last_early_match")).min().cast(pl.Int64))
        .collect()
    )
    label_indices = pl.repeat(LABELS.index("no"), results.height, eager=True).scatter(
        promoted_matches["match"], promoted_matches["label_index"]
    )
    return pl.Series("promoted", LABELS).gather(label_indices)


def _find_promotions(appearances: pl.LazyFrame) -> pl.LazyFrame:
    """Return each team's seasons that follow a promotion, with their `last_early_match`."""
    start, end = pl.col("start"), pl.col("end")
    team_seasons = (
        appearances.group_by("team", *SEASON_KEY)
        .agg(
            pl.col("goal_difference").sum(),
            start=pl.col("date").min(),
            end=pl.col("date").max(),
            last_early_match=pl.col("match").bottom_k(EARLY_MATCH_COUNT).max(),
        )
        .with_columns(start.min().over(SEASON_KEY), end.max().over(SEASON_KEY))
    )
    seasons_with_predecessor = (
        team_seasons.select(*SEASON_KEY, start, end)
        .unique()
        .sort("start")
        .filter(_is_consecutive(end.shift().over("division"), start))
    )
    previous_season = (
        pl.col("division", "goal_difference", "end").shift().over("team").name.prefix("previous_")
    )
    played_last_season = _is_consecutive(pl.col("previous_end"), start).fill_null(False)
    is_same_division = pl.col("previous_division").eq_missing(pl.col("division"))
    was_outscored = pl.col("previous_goal_difference") < 0
    return (
        team_seasons.sort("start")
        .with_columns(previous_season)
        .filter(~(played_last_season & (is_same_division | was_outscored)))
        .join(seasons_with_predecessor, on=SEASON_KEY, how="semi", nulls_equal=True)
    )


def _is_consecutive(previous_end: pl.Expr, start: pl.Expr) -> pl.Expr:
    return (start - previous_end).dt.total_days() < MAX_OFF_SEASON_DAYS
