"""Reconciliation of rows that describe the same match. Each sport supplies its `MergeRules`.

The rows of one match are ranked. The primary row, of lowest rank, supplies the date and takes
precedence in every column.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import NamedTuple

import polars as pl

from scoreline.data.merging.columns import format_location
from scoreline.utils.messages import ScorelineError

MAX_RESULT_SHIFT_DAYS = 1  # files in different time zones may date a result a day apart
MAX_LISTED_LOCATIONS = 4


@dataclass(frozen=True, eq=False)
class MergeRules:
    """How a sport recognises one match in several files."""

    team_columns: tuple[str, str]
    """The columns that identify a match, with `date`."""
    score: pl.Expr
    """From `encode_score`, in the order of `team_columns`."""
    rank: pl.Expr
    """From `rank_rows`."""
    max_fixture_shift_days: int
    """The largest difference between a fixture's date and another file's date for that match."""
    allows_rematches: bool
    """Whether the same two teams can play twice on the same day or on consecutive days."""

    @property
    def key(self) -> list[str]:
        return ["date", *self.team_columns]


class _MatchDate(NamedTuple):
    """A summary of the rows that have the same date and teams."""

    day: date
    first_team: str
    second_team: str
    files: list[str]
    score: float | None
    rank: int
    file_start: date
    file_end: date


def encode_score(first_score: pl.Expr, second_score: pl.Expr) -> pl.Expr:
    """Return one number for each distinct pair of scores, and null for a fixture."""
    return first_score * 10_000 + second_score


def rank_rows(penalty: pl.Expr) -> pl.Expr:
    """Return a unique rank for each row: by integer `penalty`, then by row order."""
    return penalty.cast(pl.Int64) * pl.len() + pl.int_range(pl.len())


def compute_file_spans(rows: pl.DataFrame) -> pl.DataFrame:
    """Return each `file` with its first and last dates, `file_start` and `file_end`."""
    return rows.group_by("file").agg(file_start=pl.col("date").min(), file_end=pl.col("date").max())


def label_update_files(update_rows: pl.DataFrame, existing_rows: pl.DataFrame) -> pl.DataFrame:
    """Return `update_rows` with no `file` name of `existing_rows`, so that they stay distinct."""
    existing_files = set(existing_rows["file"].unique())
    labels = {}
    for file in existing_files.intersection(update_rows["file"].unique()):
        candidates = (f"{file} (update{f' {index}' if index > 1 else ''})" for index in count(1))
        labels[file] = next(label for label in candidates if label not in existing_files)
    return update_rows.with_columns(pl.col("file").replace(labels))


def find_date_changes(
    rows: pl.DataFrame, file_spans: pl.DataFrame, rules: MergeRules
) -> pl.DataFrame:
    """Return `rules.key` and `new_date` wherever files give one match slightly different dates."""
    teams = pl.col(rules.team_columns)
    match_dates = (
        rows.select(*rules.key, "file", score=rules.score, rank=rules.rank)
        .join(file_spans, "file")
        .drop_nulls("date")
        .group_by(rules.key)
        .agg(
            pl.col("file").unique(),
            pl.col("score").max(),
            pl.col("rank").min(),
            pl.col("file_start").min(),
            pl.col("file_end").max(),
        )
        .sort(*rules.team_columns, "date")
    )
    is_near_previous = pl.all_horizontal(
        pl.col("date").diff().dt.total_days() <= rules.max_fixture_shift_days,
        teams == teams.shift(),
    )
    candidates = match_dates.filter(is_near_previous | is_near_previous.shift(-1))
    groups: list[list[_MatchDate]] = []
    for candidate in map(_MatchDate._make, candidates.iter_rows()):
        if groups and _is_same_match(groups[-1], candidate, rules):
            groups[-1].append(candidate)
        else:
            groups.append([candidate])
    changes = []
    for group in groups:
        if len({file for match_date in group for file in match_date.files}) > 1:
            primary, *duplicates = sorted(group, key=lambda match_date: match_date.rank)
            changes += [(*duplicate[:3], primary.day) for duplicate in duplicates]
    schema = {**{column: rows.schema[column] for column in rules.key}, "new_date": pl.Date()}
    return pl.DataFrame(changes, schema, orient="row")


def apply_date_changes(rows: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    """Set `date` to `new_date` in the rows that match the other columns of `changes`."""
    if changes.is_empty():
        return rows
    rows = rows.join(changes, changes.drop("new_date").columns, "left", maintain_order="left")
    return rows.with_columns(date=pl.coalesce("new_date", "date")).drop("new_date")


def validate_scores(rows: pl.DataFrame, rules: MergeRules) -> None:
    """Raise if one match has two scores. A rematch needs a file that lists both scores."""
    score_count = rules.score.drop_nulls().n_unique()
    allowed_count = score_count.over(*rules.key, "file") if rules.allows_rematches else 1
    validate_agreement(rows, rules, score_count.over(rules.key) > allowed_count, "scores")


def validate_agreement(
    rows: pl.DataFrame, rules: MergeRules, is_conflict: pl.Expr, quantity: str
) -> None:
    """Raise for the first match where `is_conflict` holds, naming `quantity` and its rows."""
    for row in rows.filter(is_conflict).head(1).iter_rows(named=True):
        match_rows = rows.filter(pl.col(column) == row[column] for column in rules.key)
        locations = map(format_location, match_rows.head(MAX_LISTED_LOCATIONS).to_dicts())
        raise ScorelineError(
            f"{row['home']} v {row['away']} on {row['date']} has different {quantity} in "
            f"{' and '.join(locations)}. Correct or remove one."
        )


def collapse_duplicates(
    rows: pl.DataFrame, key: Sequence[str], primary_columns: Sequence[str]
) -> pl.DataFrame:
    """Return one row per `key` from `rows`, which are in order of rank.

    `primary_columns` come from the primary row alone. Every other column takes its first
    non-null value.
    """
    return (
        rows.group_by(key, maintain_order=True)
        .agg(pl.exclude(primary_columns).first(ignore_nulls=True), pl.col(primary_columns).first())
        .select(rows.columns)
    )


def _is_same_match(group: list[_MatchDate], candidate: _MatchDate, rules: MergeRules) -> bool:
    """Return whether `candidate` is a later date for the match in `group`."""
    previous = group[-1]
    are_results = previous.score is not None and candidate.score is not None
    max_shift_days = MAX_RESULT_SHIFT_DAYS if are_results else rules.max_fixture_shift_days
    if (previous.first_team, previous.second_team) != (
        candidate.first_team,
        candidate.second_team,
    ) or (candidate.day - previous.day).days > max_shift_days:
        return False
    if not rules.allows_rematches:
        return True
    # Different scores on consecutive days are two matches only if the files do not overlap in time.
    is_rematch = (
        are_results
        and previous.score != candidate.score
        and candidate.file_start > previous.file_end
    )
    return len(group) == 1 and set(previous.files).isdisjoint(candidate.files) and not is_rematch
