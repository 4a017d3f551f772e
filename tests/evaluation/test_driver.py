import polars as pl
import pytest

import scoreline as sl

from backtest_support import START_DATE, ConstantModel, add_closing_odds
from support import read_case, read_case_frame


@pytest.fixture(scope="module")
def records():
    return sl.afl.invented_competition(seasons=1)


def test_all_forecasters_are_scored_on_the_same_matches(caplog):
    table = add_closing_odds(read_case_frame("base")).with_columns(
        pl.when(pl.col("home") != "Elm").then("closing_draw")
    )
    result = sl.backtest(sl.read(table), [sl.MLE(), ConstantModel()], start="2023-08-12")
    priced_counts = dict(result.per_match["model"].value_counts().rows())
    assert priced_counts["constant"] == 52
    assert max(priced_counts["mle"], priced_counts["market"]) < 52
    mle_count, market_count = 52 - priced_counts["mle"], 52 - priced_counts["market"]
    assert f"Not priced: mle {mle_count}, constant 0, market {market_count}" in caplog.text
    common_rows = result.predictions.filter(pl.col("model") == "mle", pl.col("home") != "Elm")
    assert result.table()["matches"].to_list() == [common_rows.height] * 3


def test_models_are_named_by_attribute_or_class_and_repeats_are_numbered():
    class Unnamed:
        def fit(self, matches):
            return ConstantModel().fit(matches)

    result = sl.backtest(read_case("base"), [sl.Elo(), Unnamed(), sl.Elo(k=5)], start=START_DATE)
    assert result.models == ("elo", "Unnamed", "elo 3")


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([], "at least one model"),
        ({"market": sl.Elo()}, "reserved name 'market'"),
        ("elo", "with a fit method, got str"),
        (sl.Elo, r"such as Elo\(\)"),
    ],
)
def test_invalid_models_are_rejected(models, message):
    with pytest.raises(sl.ScorelineError, match=f"`models` must .*{message}"):
        sl.backtest(read_case("base"), models, start=START_DATE)


def test_football_backtest_of_afl_inputs_names_the_afl_function(records):
    for history, model in ((records, sl.Elo()), (read_case("base"), sl.afl.Soldier())):
        with pytest.raises(sl.ScorelineError, match=r"use scoreline\.afl\.backtest"):
            sl.backtest(history, model, start=START_DATE)


def test_afl_backtest_of_football_inputs_names_the_football_function(records):
    for history, model in ((read_case("base"), sl.afl.Soldier()), (records, sl.MLE())):
        with pytest.raises(sl.ScorelineError, match=r"use scoreline\.backtest"):
            sl.afl.backtest(history, model, start=START_DATE)
