"""Arbitrages and hedges."""

import pytest

import scoreline as sl

from support import approx


def test_arbitrage_uses_the_best_odds_and_equalises_profit():
    table = sl.arbitrage([[2.2, 3.3, 3.6], [2.0, 3.7, 4.0]], 200)
    assert table["book"].to_list() == [1, 2, 2]
    assert table["stake"].sum() == approx(200)
    assert table["profit"].to_numpy() == approx(200 / 0.974816 - 200, 1e-3)


def test_arbitrage_warns_and_stakes_nothing_without_a_sure_profit(caplog):
    assert sl.arbitrage([2.1, 3.4, 3.6])["stake"].sum() == 0
    assert "no arbitrage" in caplog.text


def test_back_hedge_equalises_profit():
    table = sl.hedge(100, 5, against=[3.9, 4.2], commission="5%")
    _, draw_stake, away_stake = table["stake"]
    expected_profits = (
        400 - draw_stake - away_stake,
        0.95 * 2.9 * draw_stake - 100 - away_stake,
        0.95 * 3.2 * away_stake - 100 - draw_stake,
    )
    assert table["profit"].to_list() == approx(expected_profits)


def test_lay_hedge_equalises_profit():
    table = sl.hedge(100, 5, lay=2.1, commission=0.02)
    lay_stake = table["stake"][1]
    assert table["profit"].to_list() == approx([400 - 1.1 * lay_stake, 0.98 * lay_stake - 100])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "got neither"),
        ({"against": [3, 3], "lay": 2}, "got both"),
        ({"lay": 0.5}, "`lay` must be decimal odds"),
        ({"lay": 2, "odds": [3, 4]}, "`odds` must be a single price"),
        ({"lay": 2, "stake": "ten"}, "`stake` must be .* got 'ten'"),
    ],
)
def test_hedge_rejects_invalid_arguments(arguments, message):
    with pytest.raises(sl.ScorelineError, match=message):
        sl.hedge(**{"stake": 100, "odds": 5} | arguments)
