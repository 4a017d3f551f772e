"""Score heat maps, and the binned table behind them."""

from xml.etree import ElementTree

import numpy as np
import pytest

import scoreline as sl
from scoreline.charts.formatting import EN_DASH
from scoreline.charts.score_table import ScoreTable

from support import approx


def test_heat_map_has_home_goals_on_the_y_axis(read_chart_data):
    chart = sl.charts.scores(sl.Forecast.from_rates(2.0, 0.5))
    cells = read_chart_data(chart, "home", "away", "text", "series")
    assert cells.filter(home="2", away="0").row(0)[2:] == (f"{200 * np.exp(-2.5):.1f}", "home")
    texts = {text.strip() for text in ElementTree.fromstring(chart._repr_svg_()).itertext()}
    assert {"Home v Away", "Home goals", "16.4"} <= texts


@pytest.mark.parametrize("seed", range(20))
def test_score_table_preserves_marginal_probabilities(seed):
    rates = np.exp(np.random.default_rng(seed).uniform(-3, 3.3, 2))
    grid = sl.Forecast.from_rates(*rates).grid()
    table = ScoreTable.from_grid(grid)
    assert 6 <= len(table.labels) <= 11
    bin_starts = [int(label.rstrip("+").split(EN_DASH)[0]) for label in table.labels]
    bins = zip(bin_starts, [*bin_starts[1:], None], strict=True)
    assert table.probabilities.sum(axis=1) == approx(
        [grid[start:stop].sum() for start, stop in bins]
    )
