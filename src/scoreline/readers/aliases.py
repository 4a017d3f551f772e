"""Alias files, which list other spellings of teams."""

import csv
from collections.abc import Iterator
from pathlib import Path

from scoreline.readers.arguments import FilePaths
from scoreline.readers.formats.content import decode_text, read_bytes
from scoreline.readers.layout import normalize_heading
from scoreline.readers.paths import expand_sources
from scoreline.utils import names
from scoreline.utils.messages import ScorelineError
from scoreline.utils.validation import validate_type

ALIAS_HEADINGS = {"alias", "spelling", "from", "former", "old", "variant"}
TEAM_HEADINGS = {"team", "name", "club", "to", "current", "new", "canonical"}
MAX_LINE_LENGTH = 10_000


def read_alias_files(files: FilePaths | None) -> dict[str, str]:
    """Return each alias's team, from lines such as `Spurs,Tottenham` or `Spurs=Tottenham`."""
    if files is None or (isinstance(files, str) and not files):
        return {}
    paths = [
        validate_type("alias_files", source, Path, "a path or a list of paths")
        for source in expand_sources(files)
    ]
    return names.build_alias_map(pair for path in paths for pair in _iter_alias_pairs(path))


def _iter_alias_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """Yield (alias, team) for each line. An optional header says which columns hold them."""
    lines = decode_text(read_bytes(path), str(path)).splitlines()
    numbered_lines = [
        (row_number, line)
        for row_number, line in enumerate(lines, 1)
        if line.strip(' \t,;"') and not line.startswith("#")
    ]
    alias_index, team_index, column_count = 0, 1, 2
    for line_index, (row_number, line) in enumerate(numbered_lines):
        cells = _split_line(line)
        keys = [normalize_heading(cell) for cell in cells]
        alias_indices = [index for index, key in enumerate(keys) if key in ALIAS_HEADINGS]
        team_indices = [index for index, key in enumerate(keys) if key in TEAM_HEADINGS]
        if line_index == 0 and alias_indices and team_indices:
            alias_index, team_index, column_count = alias_indices[0], team_indices[0], len(cells)
        elif (
            len(cells) <= max(alias_index, team_index)
            or any(keys[column_count:])
            or not (keys[alias_index] and keys[team_index])
        ):
            raise ScorelineError(
                f"{path}, row {row_number}: an alias is a spelling and then its team, "
                f"such as Spurs,Tottenham, not {line[:60]!r}."
            )
        else:
            yield cells[alias_index], cells[team_index]


def _split_line(line: str) -> list[str]:
    separator = next((character for character in "=\t;," if character in line), ",")
    return next(csv.reader([line[:MAX_LINE_LENGTH]], delimiter=separator, skipinitialspace=True))
