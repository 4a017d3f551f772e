"""Lookup of signals by name."""

import re
from collections.abc import Iterable

from scoreline.football.dynamic.signals.base import Signal
from scoreline.football.dynamic.signals.goals import GoalsSignal
from scoreline.football.dynamic.signals.odds import OddsSignal
from scoreline.football.dynamic.signals.shots import ShotsSignal
from scoreline.football.dynamic.signals.xg import XgSignal
from scoreline.utils.messages import ScorelineError, format_list
from scoreline.utils.names import OneOrMany, to_list
from scoreline.utils.validation import build_argument_error

BUILT_IN_SIGNALS: tuple[Signal, ...] = (GoalsSignal(), ShotsSignal(), XgSignal(), OddsSignal())
NAME_PATTERN = re.compile(r"[a-z][a-z0-9_]*")

_registered_signals: dict[str, Signal] = {}


def register_signal(signal: Signal) -> None:
    """Make a signal available by name, to `Dynamic(signals=...)` and to `load`.

    A model uses a registered signal only if its `signals` names it. Registering a name again
    replaces the earlier signal for models that are created afterwards.

    Parameters
    ----------
    signal
        An instance of a subclass of `Signal`.

    Raises
    ------
    ScorelineError
        If `signal` is not a `Signal`, or its name is not a lower-case identifier, or its name is
        that of a built-in signal.
    """
    if not isinstance(signal, Signal):
        raise build_argument_error("signal", "an instance of a subclass of Signal", signal)
    name = getattr(signal, "name", None)
    if not isinstance(name, str) or not NAME_PATTERN.fullmatch(name):
        raise build_argument_error("signal", "named with a lower-case identifier", name)
    if any(name == built_in.name for built_in in BUILT_IN_SIGNALS):
        raise build_argument_error("signal", "named differently from the built-in signals", name)
    _registered_signals[name] = signal


def get_signals() -> dict[str, Signal]:
    """Return all signals by name: the built-in ones, then the registered ones in name order."""
    built_in = {signal.name: signal for signal in BUILT_IN_SIGNALS}
    return built_in | dict(sorted(_registered_signals.items()))


def find_unknown_signals(names: Iterable[str]) -> list[str]:
    return sorted(set(names) - get_signals().keys())


def resolve_signals(names: OneOrMany | None) -> tuple[Signal, ...]:
    """Return the signals in `names`, in the order of `get_signals`. None is all built-in signals.

    Each string may hold several names, separated by commas.
    """
    if names is None:
        return BUILT_IN_SIGNALS
    texts = to_list(names) if isinstance(names, Iterable) else []
    if not texts or not all(isinstance(text, str) for text in texts):
        raise build_argument_error("signals", "one or more signal names", names)
    requested_names = {name.strip().lower() for text in texts for name in text.split(",")}
    signals = get_signals()
    if unknown_names := find_unknown_signals(requested_names):
        raise ScorelineError(
            f"No signal is called {format_list(map(repr, unknown_names))}. "
            f"`signals` accepts {format_list(signals, 25)}."
        )
    return tuple(signal for name, signal in signals.items() if name in requested_names)
