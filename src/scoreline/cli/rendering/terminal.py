"""Warnings and progress bars, on stderr."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich import console, progress

from scoreline.utils.messages import LOGGER, ProgressCallback, deduplicate_warnings, ignore_progress


def replace_control_characters(text: str) -> str:
    """Replace control characters with spaces, so that input cannot inject terminal escapes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def print_stderr(message: str) -> None:
    sys.stderr.write(replace_control_characters(message) + "\n")


class _CallbackHandler(logging.Handler):
    def __init__(self, callback: Callable[[str], None]) -> None:
        super().__init__()
        self._callback = callback

    def emit(self, record: logging.LogRecord) -> None:
        self._callback(record.getMessage())


@contextmanager
def print_warnings(print_message: Callable[[str], None]) -> Iterator[None]:
    """Pass each distinct library warning to `print_message`."""
    handler = _CallbackHandler(print_message)
    LOGGER.addHandler(handler)
    try:
        with deduplicate_warnings():
            yield
    finally:
        LOGGER.removeHandler(handler)


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a transient progress bar, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    with progress.Progress(
        progress.SpinnerColumn(),
        *progress.Progress.get_default_columns(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        task_id = display.add_task("Fitting", total=None)
        yield lambda description, completed, total: display.update(
            task_id, description=description, completed=completed, total=total
        )
