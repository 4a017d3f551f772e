"""`Records.merge`."""

from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import scoreline as sl
from scoreline import afl
from scoreline.afl.data.synthetic import generate_tables

from support import AFL_DIRECTORY, read_case, requires_real_data

SPLIT_DATE = date(2030, 6, 1)
GAME_DATE = date(2024, 4, 13)


@pytest.fixture(scope="module")
def tables():
    return generate_tables(0, 1, 2)


def build_games(*games, **columns):
    schema = {
        "date": pl.Date,
        "home": pl.String,
        "away": pl.String,
        "home_score": pl.Int64,
        "away_score": pl.Int64,
    }
    return pl.DataFrame(games, schema, orient="row").with_columns(**columns)


def assert_records_equal(actual, expected):
    """Compare every table, apart from the locations of its rows."""
    for name in ("games", "players", "lineups", "venues", "tips"):
        assert_frame_equal(
            getattr(actual, name).drop("file", "row", strict=False),
            getattr(expected, name).drop("file", "row", strict=False),
        )


@pytest.mark.parametrize("order", [1, -1])
def test_merging_two_halves_equals_reading_them_together(tables, order):
    games, players, venues = tables
    halves = [
        afl.read(games.filter(is_included), players.filter(is_included), venues)
        for is_included in (pl.col("date") < SPLIT_DATE, pl.col("date") >= SPLIT_DATE)
    ]
    first_half, second_half = halves[::order]
    assert_records_equal(first_half.merge(second_half), afl.read(*tables))


def test_results_replace_fixtures_and_duplicates_count_once(tables):
    records = afl.read(*tables)
    earlier_records = records.before(SPLIT_DATE)
    assert_records_equal(earlier_records.merge(records), records)
    assert_records_equal(records.merge(earlier_records), records)
    assert_records_equal(records.merge(records).merge(records), records)


@pytest.mark.parametrize("scores", [(81, 70), (81, 71)])
@pytest.mark.parametrize("shift_days", [0, 1])
def test_changed_score_raises(scores, shift_days):
    records = afl.read(build_games((GAME_DATE, "Geelong", "Sydney", 80, 70)))
    update = afl.read(build_games((GAME_DATE + timedelta(shift_days), "Cats", "Swans", *scores)))
    with pytest.raises(sl.ScorelineError, match=r"different scores in .* \(update\), row 1"):
        records.merge(update)


def test_merge_reconciles_spellings_dates_and_player_ids(tables):
    games, players, venues = tables
    games, players = (
        table.with_columns(pl.col("^(home|away|team)$").replace("Karri", "Geelong"))
        for table in (games, players)
    )
    player_ids = pl.col("player").rank("dense").cast(pl.String)
    players_with_ids = players.with_columns(player_id=player_ids)
    is_earlier = pl.col("date") < SPLIT_DATE
    is_repeated = pl.col("date") < SPLIT_DATE - timedelta(14)
    update_tables = [
        table.with_columns(
            pl.col("^(home|away|team)$").replace("Geelong", "Cats"),
            date=pl.col("date") + pl.duration(days=is_repeated.cast(pl.Int64)),
        )
        for table in (games, players)
    ]
    first_tables = games.filter(is_earlier), players_with_ids.filter(is_earlier), venues
    merged_records = afl.read(*first_tables).merge(afl.read(*update_tables))
    assert_records_equal(merged_records, afl.read(*first_tables, games, players))
    assert merged_records.players["id"].n_unique() == players["player"].n_unique()


def test_result_keeps_its_fixtures_weather_and_odds_when_sides_are_swapped():
    first_game = (GAME_DATE - timedelta(7), "Geelong", "Sydney", 80, 70)
    fixture = (GAME_DATE, "Geelong", "Sydney", None, None)
    odds = build_games(fixture, HomeOdds=1.25, AwayOdds=5.0, home_line=-20.5)
    records = afl.read(build_games(first_game, fixture, rain=3.0, wind=10.0), odds)
    update = afl.read(build_games((GAME_DATE, "Swans", "Cats", 60, 90), rain=8.0))
    game = records.merge(update).games.row(-1, named=True)
    assert (game["home"], game["home_score"], game["rain"], game["wind"]) == ("Sydney", 60, 8, 10)
    assert (game["market_margin"], game["market_home"]) == pytest.approx((-20.5, 0.2))


def test_later_lineups_and_tips_replace_earlier_ones():
    games = build_games((GAME_DATE, "Geelong", "Sydney", 80, 70))
    lineups = pl.DataFrame({"team": ["Cats", "Swans"], "player": ["A One", "B Two"], "round": 6})
    tips = pl.DataFrame({"game_id": 1, "source": ["X", "Y"], "tip": "Cats", "margin": 5})
    update = afl.read(
        games,
        lineups.head(1).with_columns(player=pl.lit("C Three")),
        tips.head(1).with_columns(tip=pl.lit("Swans")),
    )
    records = afl.read(games, lineups, tips).merge(update)
    assert dict(records.lineups["team", "name"].rows()) == {"Sydney": "B Two", "Geelong": "C Three"}
    assert dict(records.tips["source", "tip"].rows()) == {"X": "Sydney", "Y": "Geelong"}


def test_merge_rejects_football_matches(tables):
    with pytest.raises(sl.ScorelineError, match=r"`other` must be AFL records .*, got Matches"):
        afl.read(*tables).merge(read_case("base"))


@requires_real_data
def test_merging_two_publishers_equals_reading_them_together():
    first_paths = [AFL_DIRECTORY / name for name in ("matches.csv", "player_stats", "odds")]
    update_path = AFL_DIRECTORY / "fitzroy" / "afltables_2026.csv.gz"
    merged_records = afl.read(first_paths).merge(afl.read(update_path))
    assert_records_equal(merged_records, afl.read(first_paths, update_path))
