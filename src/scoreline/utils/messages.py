"""Errors, warnings, progress callbacks and message formatting.

A message names a Python parameter in backticks, as `name` or `name="value"`. The command line
replaces that with its flag.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

ProgressCallback = Callable[[str, int, int], None]
"""Receives a task's description, its completed step count and its total step count."""

LOGGER = logging.getLogger("scoreline")
_captured_warnings: ContextVar[list[str] | None] = ContextVar("captured_warnings", default=None)


class ScorelineError(ValueError):
    """Invalid input, or a query that the data cannot answer. The message names the cause."""


def log_warning(message: str) -> None:
    """Report data that was merged, excluded or assumed. By default it goes to stderr."""
    if (captured := _captured_warnings.get()) is not None:
        captured.append(message)
    else:
        LOGGER.warning(message)


@contextmanager
def capture_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings in the yielded list instead of logging them."""
    token = _captured_warnings.set(captured := list[str]())
    try:
        yield captured
    finally:
        _captured_warnings.reset(token)


@contextmanager
def deduplicate_warnings() -> Iterator[None]:
    """Log each distinct warning only once."""
    logged_messages: set[str] = set()

    def is_first_occurrence(record: logging.LogRecord) -> bool:
        is_first = record.msg not in logged_messages
        logged_messages.add(record.msg)
        return is_first

    LOGGER.addFilter(is_first_occurrence)
    try:
        yield
    finally:
        LOGGER.removeFilter(is_first_occurrence)


def ignore_progress(description: str, completed: int, total: int) -> None:
    """Do nothing: the default `ProgressCallback`."""


def format_list(items: Iterable[object], max_items: int = 6) -> str:
    """Return 'a, b and c'. More than `max_items` are truncated, as in 'a, b and 7 more'."""
    labels = [str(item) for item in items]
    if len(labels) > max_items:
        labels[max_items - 1 :] = [f"{len(labels) - max_items + 1} more"]
    return " and ".join(filter(None, [", ".join(labels[:-1]), *labels[-1:]]))


def format_count(count: int, noun: str) -> str:
    """Return '1 match' or '2 matches'."""
    suffix = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{suffix}"
