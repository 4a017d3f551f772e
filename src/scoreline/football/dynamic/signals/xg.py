"""Expected goals as a signal."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreline.football.dynamic.axes import Axis, stack_axes
from scoreline.football.dynamic.layout import StateBlock
from scoreline.football.dynamic.observations import CountObservations
from scoreline.football.dynamic.signals.base import Signal, SignalBatch
from scoreline.football.dynamic.signals.blocks import STYLE, build_offset_block, build_style_block
from scoreline.football.dynamic.signals.odds import compute_odds_boost
from scoreline.football.dynamic.tuning import AxisTuning
from scoreline.utils.arrays import Floats

OFFSET = "xg_offset"
MAX_XG = 30  # per side: a larger value is a data error


class XgSignal(Signal):
    """Expected goals, as two unrounded quasi-Poisson counts."""

    name = "xg"
    columns = ("home_xg", "away_xg")

    def read_values(self, results: pl.DataFrame) -> Floats:
        xg = super().read_values(results)
        return np.where((xg > MAX_XG).any(axis=0), np.nan, xg)

    def declare_blocks(self, axis: Axis, axis_tuning: AxisTuning) -> Iterator[StateBlock]:
        yield build_offset_block(OFFSET, axis_tuning)
        yield build_style_block(axis_tuning)

    def build_observations(self, batch: SignalBatch) -> Iterator[CountObservations]:
        supremacy, total = batch.tuning.margin, batch.tuning.total
        style_loading = stack_axes(supremacy.xg_style_loading, total.xg_style_loading)
        yield CountObservations(
            counts=batch.features,
            weight=stack_axes(supremacy.xg_weight, total.xg_weight) * compute_odds_boost(batch),
            block_loadings={OFFSET: 1.0, STYLE: style_loading},
        )
