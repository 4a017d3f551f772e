"""Goals as a signal."""

from collections.abc import Iterator

from scoreline.football.dynamic.observations import CountObservations
from scoreline.football.dynamic.signals.base import Signal, SignalBatch
from scoreline.football.dynamic.signals.odds import compute_odds_boost


class GoalsSignal(Signal):
    """The score, as two Poisson counts at the match's rates."""

    name = "goals"
    columns = ("home_goals", "away_goals")

    def build_observations(self, batch: SignalBatch) -> Iterator[CountObservations]:
        yield CountObservations(counts=batch.features, weight=compute_odds_boost(batch))
