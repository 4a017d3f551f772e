"""The state blocks that several built-in signals use."""

from scoreline.football.dynamic.layout import DivisionBlock, TeamBlock
from scoreline.football.dynamic.tuning import AxisTuning

STYLE = "style"


def build_offset_block(name: str, axis_tuning: AxisTuning) -> DivisionBlock:
    """Return the block for a signal's bias in each division."""
    return DivisionBlock(name, sd=axis_tuning.offset_sd, drift=axis_tuning.offset_drift)


def build_style_block(axis_tuning: AxisTuning) -> TeamBlock:
    """Return the block for each team's bias in shots and xG, relative to its goals."""
    return TeamBlock(
        STYLE,
        sd=axis_tuning.style_sd,
        lifetime_days=axis_tuning.style_lifetime_days,
        retention=axis_tuning.style_retention,
    )
