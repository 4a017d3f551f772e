"""The registry of sports, and the lookup of the sport of a fit or of results."""

from collections.abc import Iterator

from scoreline.competitions.sport import Sport, SportFit, validate_fit
from scoreline.football.sport import FOOTBALL
from scoreline.protocols import Fit, History
from scoreline.utils.messages import ScorelineError
lazy from scoreline.afl.sport import AFL


def iter_sports() -> Iterator[Sport]:
    """Yield each built-in sport. A sport's modules are imported only when it is reached."""
    yield FOOTBALL
    yield AFL


def get_history_sport(history: History | None) -> Sport:
    """Return the built-in sport whose results `history` holds."""
    for sport in iter_sports():
        if sport.is_history(history):
            return sport
    raise ScorelineError(
        "`matches` must be results from scoreline.read or scoreline.afl.read, "
        f"got {type(history).__name__}."
    )


def resolve_sport(fit: Fit, history: History | None) -> Sport:
    """Return the sport that `fit` supplies or, for a fit with only `predict`, that of `history`."""
    validate_fit(fit)
    return fit.sport if isinstance(fit, SportFit) else get_history_sport(history)
