"""The settings that the static models share."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from scoreline.data.matches import Matches
from scoreline.football.settings import GoalModel
from scoreline.football.static.half_life import select_half_life
from scoreline.football.static.training_data import StaticTrainingData, build_training_data
from scoreline.utils.validation import build_argument_error


@dataclass(frozen=True, kw_only=True)
class StaticModel(GoalModel):
    """A model in which each team has one attack and one defence for the whole period."""

    half_life: float | Literal["auto"] | None = None
    """The age in days, relative to the last result, at which a match has half its weight."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.half_life not in (None, "auto"):
            try:
                half_life_days = float(self.half_life)
            except TypeError, ValueError:
                half_life_days = math.nan
            if not 0 < half_life_days < math.inf:
                raise build_argument_error("half_life", "above 0 days or auto", self.half_life)
            self._set_fields(half_life=half_life_days)

    def _prepare_inputs(self, matches: Matches) -> tuple[Self, Matches, StaticTrainingData]:
        """Return the model with "auto" resolved, the prepared matches, and the training data."""
        matches = self.prepare_matches(matches)
        if self.half_life == "auto":
            half_life_days = select_half_life(build_training_data(matches, None, self.covariates))
            return replace(self, half_life=half_life_days)._prepare_inputs(matches)
        return self, matches, build_training_data(matches, self.half_life, self.covariates)
