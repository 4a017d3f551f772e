"""Row validation. An error names the file, row and cause of the first invalid cell."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from scoreline.data.merging import format_location
from scoreline.readers.score_notation import ScoreState
from scoreline.readers.sheets import Sheet
from scoreline.utils.messages import ScorelineError
from scoreline.utils.names import get_name_key

MAX_NAME_LENGTH = 200
MAX_QUOTED_CELL_LENGTH = 40


class RowCheck(NamedTuple):
    """A condition that makes a row invalid."""

    column: str
    is_invalid: pl.Expr
    message: str
    """The text that follows the column's label. It may contain the placeholder `{cell}`."""


SCORE_CHECKS = (
    RowCheck(
        "score",
        pl.col("state") == ScoreState.UNREADABLE.value,
        "is {cell}, not a score such as 2-1. If a spreadsheet converted scores into dates, import "
        "them as text. If they are under other headings, map those with `columns`",
    ),
    RowCheck(
        "score",
        pl.col("state") == ScoreState.CONFLICTING.value,
        "is {cell}, unlike the row's other columns that could be the score. Choose with `columns`",
    ),
)


def build_name_checks(
    table: pl.DataFrame, columns: Iterable[str], description: str
) -> Iterator[RowCheck]:
    """Yield checks for empty and overlong names. `description` is a phrase such as "a team"."""
    for column in columns:
        names = table[column].drop_nulls().unique()
        long_names = [name for name in names if len(name) > MAX_NAME_LENGTH]
        blank_names = [name for name in names if not get_name_key(name[:MAX_NAME_LENGTH])]
        is_blank = pl.col(column).is_in(blank_names) if blank_names else pl.lit(False)
        yield RowCheck(
            column, pl.col(column).is_null() | is_blank, f"is empty: {description} is missing"
        )
        if long_names:
            is_long = pl.col(column).is_in(long_names)
            yield RowCheck(column, is_long, f"is over {MAX_NAME_LENGTH} characters long")


def validate_rows(table: pl.DataFrame, checks: Iterable[RowCheck], sheets: Sequence[Sheet]) -> None:
    """Raise ScorelineError for the first row, of those not excluded, that fails one of `checks`."""
    checks = list(checks)
    if not checks:
        return
    first_invalid_indices = table.select(
        (check.is_invalid & pl.col("exclusion_reason").is_null())
        .arg_true()
        .first()
        .alias(str(check_index))
        for check_index, check in enumerate(checks)
    ).row(0)
    failures = [
        (row_index, check_index)
        for check_index, row_index in enumerate(first_invalid_indices)
        if row_index is not None
    ]
    if not failures:
        return
    row_index, check_index = min(failures)
    row, (column, _, message) = table.row(row_index, named=True), checks[check_index]
    labels = next(sheet.labels for sheet in sheets if row["file"] in sheet.cells["file"])
    # A side's score, such as `home_goals`, may have been read from a combined score column.
    label = labels.get(column) or (labels.get("score", column) if "_" in column else column)
    cell = "empty" if row[column] is None else repr(row[column][:MAX_QUOTED_CELL_LENGTH])
    raise ScorelineError(f"{format_location(row)}: {label} {message.format(cell=cell)}.")
