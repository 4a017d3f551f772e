"""Loading and validation of league rules."""

import pytest

import scoreline as sl

from reference_tables import generate_round_robin, index_by_team
from support import approx


def test_rules_file_and_deductions_are_applied(small_league_simulator, tmp_path):
    path, matches = tmp_path / "rules.toml", generate_round_robin("ABCD", 2)
    path.write_text("\ufeffpoints = [2, 1, 0]\n[deductions]\na = 30\n[zones]\nDrop = [-2, -1]\n")
    season = small_league_simulator(matches[:-2], rules=path, runs=100, deductions={"B": 1})
    assert index_by_team(season.table(), "p_drop")["A"] == 1
    assert index_by_team(season.table(), "p_last")["A"] == 1
    last_row = season.standings().row(-1, named=True)
    assert last_row["points"] == 2 * last_row["won"] + last_row["drawn"] - 30
    assert "2 points a win" in season.description
    assert "Default rules: 3 points a win" in small_league_simulator(matches, runs=1).description


@pytest.mark.parametrize(
    ("toml_text", "expected_message"),
    [
        ("point = 3", "unknown field 'point'"),
        ("points = [3, 1]", "at 'points'"),
        ('tie_breaks = ["corners"]', "'corners' is not a tie-break"),
        ("[zones]\ntop = [1, 9]", "is not in the table"),
        ("[deductions]\nZ = 1", "no team in this competition is called 'Z'"),
        ('preset = "Mars"', "no preset 'Mars'"),
        ("points = ", "as TOML"),
        ("a = " + "[" * 5000, "as TOML"),
    ],
    ids=range(8),
)
def test_invalid_rules_file_raises(small_league_simulator, tmp_path, toml_text, expected_message):
    path = tmp_path / "rules.toml"
    path.write_text(toml_text)
    with pytest.raises(sl.ScorelineError, match=expected_message):
        small_league_simulator(generate_round_robin("ABCD", 0)[:-1], rules=path, runs=1)


def test_decider_overrides_tie_breaks(small_league_simulator):
    matches = [("A", "B", 5, 0), ("B", "A", 1, 0)]
    table = small_league_simulator(matches, rules={"deciders": [1]}, runs=10_000).table()
    assert table["p_first"].to_list() == approx([0.5, 0.5], 0.02)
