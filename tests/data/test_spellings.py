"""Unification of team names, by the built-in club list and by alias files."""

import json

import polars as pl
import pytest

import scoreline as sl
from scoreline.cli import main

from support import read_case_frame


def rename_base_team(name, new_name):
    return read_case_frame("base").with_columns(pl.col("home", "away").replace(name, new_name))


def test_forecast_resolves_club_aliases_to_names_in_results(short_name_results, long_name_results):
    fit = sl.MLE().fit(sl.read(short_name_results))
    expected = fit.predict([("Tottenham", "Man United")]).table()
    assert fit.predict([("Spurs", "Man Utd")]).table().equals(expected)
    model = sl.MLE(alias="Man United=Manchester Utd")
    aliased_fit = model.fit(sl.read(short_name_results, long_name_results))
    assert aliased_fit.ratings().equals(fit.ratings())


def test_known_club_is_not_suggested_as_misspelling_of_another():
    fit = sl.MLE().fit(sl.read(rename_base_team("Elm", "Watford")))
    with pytest.raises(sl.ScorelineError, match=r'"Brentford=TEAM".*new.*"Brentford"'):
        fit.predict([("Brentford", "Alder")])


@pytest.mark.parametrize(
    "name_pair",
    [
        *("Reggiana/Reggina", "Hamburg/Homburg", "Ajaccio/Ajaccio GFCO", "Bastia/CA Bastia"),
        *("Barcelona/Barcelona B", "Barcelona/Barcelona SC", "Paris FC/Paris SG"),
        *("Liverpool/AFC Liverpool", "Liverpool/Liverpool FC (URU)", "Wimbledon/AFC Wimbledon"),
    ],
)
def test_similar_names_of_different_clubs_are_not_merged(name_pair, results_factory):
    first_name, second_name = name_pair.split("/")
    matches = sl.read(
        results_factory((1, first_name, "Lens", 1, 0)),
        results_factory((9, second_name, "Lens", 1, 0)),
    )
    assert len(matches.teams) == 3


@pytest.mark.parametrize(
    ("files", "expected_team_count"),
    [
        ([[(1, "Ath Bilbao", "Getafe", 1, 0)], [(9, "Athletic Club", "Celta", 1, 0)]], 3),
        ([[(1, "Ath Bilbao", "Getafe", 1, 0)], [(9, "Athletic Club", "Goiás", 1, 0)]], 4),
        ([[(1, "Spurs", "Tottenham", 1, 0)]], 2),
        ([[(1, "Spurs", "Hull", 1, 0), (1, "Tottenham", "Leeds", 1, 0)]], 4),
    ],
)
def test_club_alias_is_merged_only_if_its_matches_are_consistent(
    files, expected_team_count, results_factory
):
    tables = [results_factory(*matches) for matches in files]
    assert len(sl.read(*tables).teams) == expected_team_count


@pytest.mark.parametrize("text", ["# ours\nThe Alders = Alder\n", "Team;Alias\nAlder;the alders\n"])
def test_alias_file_applies_to_results_fixtures_and_arguments(text, tmp_path, capsys, monkeypatch):
    def run_command(*arguments):
        main([*arguments, "--alias-file", "names.txt", "--format", "json"])
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.txt").write_text(text)
    (tmp_path / "next.csv").write_text("home,away\nThe Alders,Elm\n")
    read_case_frame("base").head(40).write_csv("a.csv")
    rename_base_team("Alder", "The Alders").tail(30).write_csv("b.csv")

    file_rows = run_command("check", "a.csv", "b.csv")
    assert [(row["matches"], row["merged"]) for row in file_rows] == [(40, 0), (30, 14)]
    name_rows = run_command("check", "a.csv", "b.csv", "--show", "names")
    assert [(row["spelling"], row["team"], row["file"]) for row in name_rows] == [
        ("The Alders", "Alder", "b.csv")
    ]
    dropped_rows = run_command("check", "a.csv", "b.csv", "--show", "rows")
    assert [(row["file"], row["row"]) for row in dropped_rows] == [
        ("b.csv", row_number) for row_number in range(2, 16)
    ]
    columns = [row["column"] for row in run_command("check", "a.csv", "--show", "columns")]
    assert columns == ["date", "home", "away", "home_goals", "away_goals"]
    options = "--model", "mle", "--fixtures", "next.csv", "--match", "the alders", "Fir"
    assert [row["home"] for row in run_command("predict", "a.csv", *options)] == ["Alder"] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [("A,B\nC\n", "row 2: an alias is"), ("A,B,C", "row 1"), ("A,B\nA,C", "for two teams")],
)
def test_malformed_alias_file_raises(text, message, tmp_path):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(sl.ScorelineError, match=message):
        sl.read(read_case_frame("base"), alias_files=tmp_path / "names.csv")
