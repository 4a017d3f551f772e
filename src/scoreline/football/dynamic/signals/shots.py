"""Shots and shots on target as a signal."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreline.data.schema import extract_floats
from scoreline.football.dynamic.axes import Axis, stack_axes
from scoreline.football.dynamic.layout import StateBlock
from scoreline.football.dynamic.observations import CountObservations
from scoreline.football.dynamic.signals.base import Signal, SignalBatch, mask_incomplete_matches
from scoreline.football.dynamic.signals.blocks import STYLE, build_offset_block, build_style_block
from scoreline.football.dynamic.signals.odds import compute_odds_boost
from scoreline.football.dynamic.signals.xg import XgSignal
from scoreline.football.dynamic.tuning import AxisTuning
from scoreline.utils.arrays import Floats

OFFSET = "shots_offset"
MAX_SHOT_COUNT = 100  # per side: a larger value is a data error
# Approximate values suffice, because the division's offset absorbs the error.
GOALS_PER_SHOT, GOALS_PER_SHOT_ON_TARGET = 0.11, 0.31


class ShotsSignal(Signal):
    """Shots and shots on target, combined into one count per side on the scale of goals."""

    name = "shots"
    columns = ("home_shots", "away_shots", "home_shots_on_target", "away_shots_on_target")

    def read_values(self, results: pl.DataFrame) -> Floats:
        """Return the four columns. A match needs both sides' values of only one kind of shot."""
        shots = extract_floats(results, *self.columns)
        shots[shots > MAX_SHOT_COUNT] = np.nan
        return mask_incomplete_matches(_split_by_kind(shots)).reshape(shots.shape)

    def declare_blocks(self, axis: Axis, axis_tuning: AxisTuning) -> Iterator[StateBlock]:
        yield build_offset_block(OFFSET, axis_tuning)
        yield build_style_block(axis_tuning)

    def build_observations(self, batch: SignalBatch) -> Iterator[CountObservations]:
        tuning = batch.tuning
        weight = stack_axes(tuning.margin.shots_weight, tuning.total.shots_weight)
        xg_factor = np.where(batch.has_signal(XgSignal.name), tuning.shots_factor_with_xg, 1)
        yield CountObservations(
            counts=_combine_shots(_split_by_kind(batch.features), tuning.on_target_share),
            weight=weight * xg_factor * compute_odds_boost(batch),
            loading=stack_axes(tuning.margin.shots_loading, tuning.total.shots_loading),
            block_loadings={OFFSET: 1.0, STYLE: 1.0},
        )


def _split_by_kind(shots: Floats) -> Floats:
    """Reshape (column, match) to (all shots or on target, side, match)."""
    return shots.reshape(2, 2, -1)


def _combine_shots(shots: Floats, on_target_share: float) -> Floats:
    """Return (side, match): the weighted mean, in goals, of the kinds of shot that a match has."""
    has_kind = ~np.isnan(shots[:, :1])
    shares = np.array([1 - on_target_share, on_target_share])[:, None, None] * has_kind
    goals_per_shot = np.array([GOALS_PER_SHOT, GOALS_PER_SHOT_ON_TARGET])[:, None, None]
    weighted_sum = (shares * goals_per_shot * np.nan_to_num(shots)).sum(axis=0)
    return weighted_sum / np.where(has_kind.any(axis=0), shares.sum(axis=0), np.nan)
