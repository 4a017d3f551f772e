"""The staking commands, and betting backtests."""

import polars as pl
import pytest

from support import approx, read_case_frame


def test_staking_commands_print_known_stakes(cli):
    assert "23.8%" in cli.run_command("kelly 2.4 3.3 3.3 --probability 0.52 29% 0.19")
    assert "2.58" in cli.run_command("arbitrage 2.2 3.7 4.0")
    assert "135.58" in cli.run_command("hedge --stake 100 --odds 5 --lay 2.1 --commission 2%")


def test_backtest_bets_and_value_list_are_consistent(cli):
    odds_columns = {"odds_home": 2.4, "odds_draw": 3.4, "odds_away": 3.0}
    read_case_frame("unplayed").with_columns(**odds_columns).write_csv("priced.csv")
    command_line = "backtest priced.csv --start 2023-09-10 --bet --weight 1 --stake 1%"
    model_row, market_row = cli.run_command(f"{command_line} --bets bets.csv --format json")
    assert model_row["profit"] == approx(pl.read_csv("bets.csv")["profit"].sum())
    assert (model_row["bankroll"] - model_row["profit"], market_row["bets"]) == (approx(100), None)
    assert "yield" in cli.run_command(f"{command_line} --by season")
    assert "learned" in cli.run_command("backtest priced.csv --start 2023-09-10 --bet --by season")
    assert "face value" in cli.run_command("value priced.csv")
    assert (
        max(row["stake"] for row in cli.run_command("value priced.csv --weight 1 --format json"))
        > 0
    )
    assert "face value" in cli.stderr
    read_case_frame("unplayed").with_columns(**odds_columns).tail(2).write_csv("next.csv")
    assert {
        row["stake"] for row in cli.run_command("value base.csv --fixtures next.csv --format json")
    } == {0}
    assert "no record" in cli.stderr


def test_zero_stakes_are_explained(cli):
    cli.run_command("invent league")
    for command in "value league", "backtest league --start 2030-10-01 --bet":
        assert "nothing is staked" in cli.run_command(command)
        assert "nothing is staked" not in cli.run_command(f"{command} --weight 1")


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("price", "--rates"),
        ("price base.csv --rates 1 1", "takes the place"),
        ("price --rates 1 1 --minute 5", "give both"),
        ("price --rates 1 1 --margin 5", "0% to 100%"),
        ("price --rates 1 1 --bet 'handicap home -0.3'", "multiple of 0.25"),
        ("odds -150 280 400", "--style american"),
        ("odds", "every outcome"),
        ("kelly 2 --probability nan", "probability"),
        ("hedge --stake -5 --odds 3 --lay 2", "above 0"),
        ("backtest base.csv --start 2023-10-01 --bet", "no average odds"),
        ("value unplayed.csv", "No fixture has"),
    ],
)
def test_invalid_prices_and_bets_report_their_cause(cli, command_line, expected_message):
    cli.run_command(command_line, expect_failure=True)
    assert expected_message in cli.stderr.splitlines()[-1]
