"""Input size limits. Each is far above real use, and is checked before memory is allocated."""

from scoreline.utils.messages import ScorelineError

LIMITS = {
    "MB": 500,  # also after decompression
    "rows": 5_000_000,
    "columns": 2000,
    "cells": 100_000_000,
    "objects and lists": 5_000_000,
    "values": 20_000_000,
    "levels of nesting": 100,
    "teams": 20_000,
}


def validate_size(source_name: str, size: float, unit: str) -> None:
    """Raise ScorelineError if `size` exceeds the limit for `unit`, a key of LIMITS."""
    if size > LIMITS[unit]:
        raise ScorelineError(f"{source_name} is over the limit of {LIMITS[unit]:,} {unit}.")


def validate_shape(source_name: str, row_count: int, column_count: int) -> None:
    """Raise ScorelineError if a table has too many rows, columns or cells."""
    validate_size(source_name, row_count, "rows")
    validate_size(source_name, column_count, "columns")
    validate_size(source_name, row_count * column_count, "cells")
