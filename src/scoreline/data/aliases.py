"""Built-in tables of the names that publishers use for one club or venue."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from scoreline.utils.names import get_name_key


class AliasEntry(NamedTuple):
    """One club or venue."""

    name: str
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    """The words in its section's heading."""


@dataclass(frozen=True)
class AliasTable:
    """An alias file, which is read on first use.

    A section starts with a heading such as `[E0 ENG]`, and each of its lines is
    `name|alias|alias`. Text before the first heading is a comment.
    """

    path: Path
    key_function: Callable[[str], str] = get_name_key
    """Gives equal keys to spellings that need no alias."""

    @cached_property
    def entries(self) -> tuple[AliasEntry, ...]:
        entries = []
        for section in self.path.read_text("utf-8").split("\n[")[1:]:
            heading, *lines = section.strip().splitlines()
            tags = tuple(heading.removesuffix("]").split())
            for name, *aliases in (line.split("|") for line in lines):
                entries.append(AliasEntry(name, tuple(aliases), tags))
        return tuple(entries)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every name and alias."""
        return tuple(name for entry in self.entries for name in (entry.name, *entry.aliases))

    def find_entry(self, name: str) -> AliasEntry | None:
        """Return the entry that has `name` as its name or an alias, or None."""
        return self._entry_by_key.get(self.key_function(name))

    def get_key(self, name: str) -> str:
        """Return a key that is equal for all the names of one entry. `name` need not be listed."""
        entry = self.find_entry(name)
        return self.key_function(entry.name if entry else name)

    @cached_property
    def _entry_by_key(self) -> dict[str, AliasEntry]:
        return {
            self.key_function(name): entry
            for entry in self.entries
            for name in (entry.name, *entry.aliases)
        }
