"""Types of the arguments that the readers of both sports accept."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from scoreline.utils.files import FilePath


class DataFrameLike(Protocol):
    """A table that narwhals supports, such as a polars, pandas or PyArrow one."""

    @property
    def columns(self) -> object: ...


type Source = FilePath | DataFrameLike | Sequence[Source] | Iterator[Source]
"""A file, a directory, a glob pattern, "-" for standard input, a dataframe, or a list of these."""

type FilePaths = FilePath | Iterable[FilePath]
"""One or more files, directories or glob patterns."""
