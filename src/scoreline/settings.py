"""The settings that the models of every sport share."""

from dataclasses import dataclass
from typing import ClassVar

from scoreline.utils.dates import DateLike, parse_date
from scoreline.utils.validation import validate_integer


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """A model is an immutable set of validated settings. Its `fit` returns an immutable fit."""

    name: ClassVar[str]

    until: DateLike | None = None
    """Use only results before this date."""
    seed: int = 0
    """The seed of all random draws."""

    def __post_init__(self) -> None:
        self._set_fields(
            until=self.until and parse_date("until", self.until).isoformat(),
            seed=validate_integer("seed", self.seed),
        )

    def _set_fields(self, **values: object) -> None:
        """Store normalized values during `__post_init__`, although the dataclass is frozen."""
        for name, value in values.items():
            object.__setattr__(self, name, value)
