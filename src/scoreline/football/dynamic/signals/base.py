"""The interface between a signal and the filter."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from scoreline.data.schema import extract_floats
from scoreline.football.dynamic.axes import Axis
from scoreline.football.dynamic.layout import StateBlock
from scoreline.football.dynamic.observations import SignalObservations
from scoreline.football.dynamic.tuning import AxisTuning, Tuning
from scoreline.utils.arrays import Bools, Floats


@dataclass(frozen=True)
class SignalBatch:
    """One signal's data for consecutive played matches of a league.

    Parameters
    ----------
    features
        (feature, match): the result of `Signal.compute_features`. NaN is a missing value.
    tuning
        The league's hyperparameters.
    signal_masks
        For each signal in use, by name, a mask of the matches that have it.
    """

    features: Floats
    tuning: Tuning
    signal_masks: Mapping[str, Bools]

    def has_signal(self, name: str) -> Bools:
        """Return a mask of the matches that have another signal.

        Parameters
        ----------
        name
            The signal's name.

        Returns
        -------
        numpy.ndarray
            One boolean per match. All are false if the signal is not in use.
        """
        return self.signal_masks.get(name, np.zeros(self.features.shape[1], dtype=bool))


class Signal(ABC):
    """A kind of data from played matches that the dynamic model learns from.

    A subclass sets `name` and `columns`, and implements `build_observations`. If it needs states
    of its own, it overrides `declare_blocks`. Pass an instance to `register_signal`.

    Every method must treat each match independently of the other matches. Otherwise later results
    could leak into a backtest, and `update` would differ from a refit.

    Attributes
    ----------
    name
        The name in `Dynamic(signals=...)`, in `fit.signals` and in saved fits.
    columns
        The columns of `Matches.played()` that the signal reads.
    saves_features
        Whether a saved fit stores the result of `compute_features`, because it is slow.
    """

    name: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    saves_features: ClassVar[bool] = False

    def read_values(self, results: pl.DataFrame) -> Floats:
        """Read the signal's values. By default a match must have every one of `columns`.

        Parameters
        ----------
        results
            The played matches. Any of `columns` may be absent.

        Returns
        -------
        numpy.ndarray
            (value, match). A match without the signal has NaN in every row.
        """
        return mask_incomplete_matches(extract_floats(results, *self.columns))

    def compute_features(self, values: Floats) -> Floats:
        """Apply any slow transformation, once per match. By default there is none.

        Parameters
        ----------
        values
            (value, match): some of the matches from `read_values`.

        Returns
        -------
        numpy.ndarray
            (feature, match). A match without the signal has NaN in every row.
        """
        return values

    def declare_blocks(self, axis: Axis, axis_tuning: AxisTuning) -> Iterable[StateBlock]:
        """Declare the states that the signal adds to one axis. By default there are none.

        Parameters
        ----------
        axis
            The axis.
        axis_tuning
            The league's hyperparameters for that axis.

        Returns
        -------
        iterable of DivisionBlock or TeamBlock
            The blocks. Signals that declare equal blocks share those states.
        """
        return ()

    @abstractmethod
    def build_observations(self, batch: SignalBatch) -> Iterable[SignalObservations]:
        """Build the observations that a batch of played matches gives.

        Parameters
        ----------
        batch
            The signal's features for those matches, and the league's hyperparameters.

        Returns
        -------
        iterable of CountObservations or GaussianObservations
            Each item covers every match of the batch, with NaN where it does not apply.
        """


def mask_incomplete_matches(values: Floats) -> Floats:
    """Return `values` (..., value, match) with NaN for all values of a match that lacks one."""
    return np.where(np.isnan(values).any(axis=-2, keepdims=True), np.nan, values)


def find_signal_matches(values: Floats) -> Bools:
    """Return a mask of the matches that have a signal, from its values or features."""
    return ~np.isnan(values).all(axis=0)
