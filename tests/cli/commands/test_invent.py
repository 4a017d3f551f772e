"""`invent`."""

from pathlib import Path

import numpy as np
import pytest

import scoreline as sl


def test_files_hold_the_invented_league_and_odds_with_an_overround(cli):
    cli.run_command("invent league --seed 3")
    written_matches, league = sl.read("league"), sl.invented_league(3)
    columns = ("date", "home", "away", "home_goals", "away_goals")
    assert sorted(written_matches.played()[columns].rows()) == sorted(
        league.played()[columns].rows()
    )
    assert written_matches.fixtures()["date"].to_list() == [league.fixtures()["date"].min()] * 9
    odds = written_matches.table()["other_home", "other_draw", "other_away"].to_numpy()
    np.testing.assert_allclose((1 / odds).sum(axis=1), 1.05, atol=0.01)


def test_afl_files_reproduce_the_demo_tips(cli):
    cli.run_command("invent footy --sport afl")
    tips = sl.afl.Soldier().fit(sl.afl.invented_competition()).predict().table()
    margins = [row["margin"] for row in cli.run_command("afl tip footy --format json")]
    assert margins == pytest.approx(tips["margin"].to_list())


def test_invent_rejects_a_directory_with_other_files(cli):
    cli.run_command("invent league")
    cli.run_command("invent league")
    Path("league/results.csv").write_text("mine")
    for directory in "league", ".", "base.csv":
        cli.run_command(f"invent {directory}", expect_failure=True)
        assert "Give a new or empty directory" in cli.stderr
    assert Path("league/results.csv").read_text() == "mine"
    assert not Path("results.csv").exists()
