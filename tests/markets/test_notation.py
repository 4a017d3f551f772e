"""Decimal, fractional and American odds."""

import numpy as np
import pytest

import scoreline as sl
from scoreline.markets.notation import build_odds_columns

from support import approx


def test_every_style_converts_to_decimal_odds():
    assert sl.decimal_odds(["11/10", "Evens", "4/6", "2,5"]) == approx([2.1, 2, 5 / 3, 2.5])
    assert sl.decimal_odds([-150, "+280", 100], "american") == approx([5 / 3, 3.8, 2])
    assert sl.decimal_odds(["33", "5/2"], "fractional") == approx([34, 3.5])


def test_decimal_odds_convert_to_every_style():
    odds = np.array([2.05, 1 + 10 / 11, 3.77, 224.23, 1.0])
    fractional, american = build_odds_columns(odds, ["fractional", "american"])
    assert fractional.to_list() == ["21/20", "10/11", "11/4", "223/1", None]
    assert sl.decimal_odds(american[:4], "american") == approx(odds[:4])


@pytest.mark.parametrize(
    ("odds", "style", "message"),
    [
        ([50], "american", "-100 or less, got 50"),
        ([-150], "decimal", '`style="american"`'),
        ([2], "malay", "`style` must be one of .* got 'malay'"),
    ],
)
def test_invalid_odds_or_style_raise(odds, style, message):
    with pytest.raises(sl.ScorelineError, match=message):
        sl.decimal_odds(odds, style)
