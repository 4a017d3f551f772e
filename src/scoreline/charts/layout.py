"""Sizes and arrangement of a chart's panels. All lengths are in pixels."""

from collections.abc import Iterable, Sequence

import altair as alt

from scoreline.charts.chart import AltairChart
from scoreline.charts.label_placement import estimate_text_width
from scoreline.charts.theme import MAX_LABEL_WIDTH

TEAM_ROW_HEIGHT = 20
PANEL_SPACING = 24
NUMERIC_AXIS_WIDTH = 46
MAX_ROW_COUNT = 150  # of a heat map with one row per team


def estimate_axis_width(labels: Iterable[str]) -> int:
    """Return the width of a y axis with these `labels`."""
    return int(min(max(map(estimate_text_width, labels)), MAX_LABEL_WIDTH)) + 10


def compute_panel_grid(
    width: int, panel_count: int, min_panel_width: int, axis_width: int = 0
) -> tuple[int, int]:
    """Return the column count that fits `width`, and each panel's width without its axis."""
    max_column_count = (width + PANEL_SPACING) // (min_panel_width + axis_width + PANEL_SPACING)
    column_count = max(1, min(panel_count, max_column_count))
    panel_width = (width + PANEL_SPACING) // column_count - PANEL_SPACING - axis_width
    return column_count, max(60, panel_width)


def concat_panels(panels: Sequence[AltairChart], column_count: int) -> alt.ConcatChart:
    """Arrange `panels` in rows of `column_count`."""
    return alt.concat(*panels, columns=column_count, spacing=PANEL_SPACING)
