"""Dataframes and Parquet files."""

import polars as pl
lazy import narwhals

from scoreline.readers import limits
from scoreline.readers.arguments import DataFrameLike
from scoreline.readers.formats.table import Table, to_text_series
from scoreline.readers.headers import HeaderSearch
from scoreline.utils.messages import ScorelineError

CORRUPTION_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def load_dataframe(native_frame: DataFrameLike, source_name: str, search: HeaderSearch) -> Table:
    """Return `native_frame`, which may be lazy, as a table."""
    frame: object = narwhals.from_native(native_frame, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise ScorelineError(
            f"`sources` must be paths or dataframes, got {type(native_frame).__name__}."
        )
    columns = list(frame.iter_columns())

    def load_column(index: int) -> pl.Series:
        column = columns[index]
        if isinstance(column.to_native(), pl.Series):
            return _cast_to_text(column.to_native())
        cells = zip(column.to_list(), column.is_null().to_list(), strict=True)
        return to_text_series(None if is_missing else cell for cell, is_missing in cells)

    labels = [str(label) for label in frame.columns]
    return Table.from_columns(labels, load_column, search, source_name)


def load_parquet(data: bytes, source_name: str, search: HeaderSearch) -> Table:
    """Return the Parquet file `data` as a table. Only the columns that are used are decoded."""
    scan = pl.scan_parquet(data)

    def run_query(query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except CORRUPTION_ERRORS:
            raise ScorelineError(f"{source_name} is a corrupt or truncated Parquet file.") from None

    def load_column(index: int) -> pl.Series:
        return _cast_to_text(run_query(scan.select(pl.nth(index))).to_series())

    labels = run_query(scan.head(0)).columns
    limits.validate_shape(source_name, run_query(scan.select(pl.len())).item(), len(labels))
    return Table.from_columns(labels, load_column, search, source_name)


def _cast_to_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return to_text_series(column.to_list())
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
