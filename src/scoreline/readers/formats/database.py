"""SQLite databases, which are opened read-only."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import polars as pl

from scoreline.readers import limits
from scoreline.readers.formats.table import Table, load_sheets, to_text_series
from scoreline.readers.headers import HeaderSearch
from scoreline.readers.paths import get_source_name
from scoreline.utils.messages import ScorelineError

# A recursive view may never terminate, so SQLite's virtual machine instructions are limited.
INSTRUCTIONS_PER_CALLBACK, MAX_CALLBACK_COUNT = 100_000, 3000
MAX_CELL_BYTES = 10**6
FETCH_BATCH_SIZE = 500


def load_database(path: Path, search: HeaderSearch) -> Iterator[Table]:
    """Yield the tables of the database at `path`. A view is read only if `search` names it."""
    source_name = get_source_name(path)
    object_types = "'table', 'view'" if search.sheet_names else "'table'"
    names_query = (
        f"SELECT name FROM sqlite_master WHERE type IN ({object_types}) "
        "AND name NOT LIKE 'sqlite_%'"
    )
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            callback_counter = count()
            connection.set_progress_handler(
                lambda: next(callback_counter) > MAX_CALLBACK_COUNT, INSTRUCTIONS_PER_CALLBACK
            )
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
            table_names = [name for (name,) in connection.execute(names_query)]
            load_table = partial(_load_table, connection, source_name, search)
            yield from load_sheets(table_names, load_table, search, source_name)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if str(error) == "interrupted":
            raise ScorelineError(
                f"{source_name} has a view that takes too long to evaluate."
            ) from None
        raise ScorelineError(
            f"Cannot read {source_name} as an SQLite database, which must be a complete, "
            f"uncompressed file: {error}."
        ) from None


def _load_table(
    connection: sqlite3.Connection, source_name: str, search: HeaderSearch, table_name: str
) -> Table:
    select_query = 'SELECT * FROM "' + table_name.replace('"', '""') + '"'
    labels = [column[0] for column in connection.execute(f"{select_query} LIMIT 0").description]
    column_chunks = [[pl.Series(dtype=pl.String)] for _ in labels]
    # The header is matched first, so that the rows of an unrelated table are never fetched.
    table = Table.from_columns(
        labels, lambda index: pl.concat(column_chunks[index]), search, source_name, table_name
    )
    rows_query = f"{select_query} LIMIT {limits.LIMITS['rows'] + 1}"
    (row_count,) = connection.execute(f"SELECT count(*) FROM ({rows_query})").fetchone()
    limits.validate_shape(table.name, row_count, len(labels))
    cursor, byte_count = connection.execute(rows_query), 0.0
    while rows := cursor.fetchmany(FETCH_BATCH_SIZE):
        for chunks, values in zip(column_chunks, zip(*rows, strict=True), strict=True):
            chunks.append(to_text_series(values))
            byte_count += chunks[-1].estimated_size()
        limits.validate_size(table.name, byte_count / 1e6, "MB")
    return table
