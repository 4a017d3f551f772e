"""The backtest charts agree with the backtest's tables."""

import scoreline as sl

from support import approx


def test_cumulative_score_ends_at_the_deviance_difference(backtest_result, read_chart_data):
    model_scores, market_scores = backtest_result.table().to_dicts()
    rows = read_chart_data(sl.charts.cumulative(backtest_result), "date", "value").sort("date")
    expected = market_scores["result_deviance"] - model_scores["result_deviance"]
    assert 2 * rows["value"][-1] == approx(expected)


def test_deviance_histograms_count_every_scored_match(backtest_result, read_chart_data):
    bins = read_chart_data(sl.charts.deviance(backtest_result), "matches")
    assert bins["matches"].sum() == 2 * backtest_result.table()["matches"][0]


def test_bankroll_runs_from_the_initial_to_the_final_balance(backtest_result, read_chart_data):
    betting = backtest_result.betting(sl.Staking(weight=1))
    balances = read_chart_data(sl.charts.bankroll(betting), "date", "value").sort("date")["value"]
    assert (balances[0], balances[-1]) == approx((100, betting.table()["bankroll"][0]))
