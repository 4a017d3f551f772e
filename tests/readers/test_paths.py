"""Directories, glob patterns and standard input."""

import gzip
import io
import json
import sys

import pytest

import scoreline as sl
from scoreline.cli import main
from scoreline.football.data.inventory import inspect_files

from readers_support import BASE_CSV, build_workbook, drop_provenance, has_base_results
from support import read_case, read_case_frame


def test_directories_globs_and_lists_are_expanded(tmp_path):
    (tmp_path / "child").mkdir()
    read_case_frame("unplayed").head(40).write_csv(tmp_path / "a [1].csv")
    read_case_frame("unplayed").tail(30).write_csv(tmp_path / "child" / "b.CSV")
    read_case_frame("base").head(3).drop("home_goals", "away_goals").write_csv(
        tmp_path / "fixtures.csv"
    )
    for source in (tmp_path, tmp_path / "**" / "*.*", [tmp_path, tmp_path / "a [1].csv"]):
        assert drop_provenance(sl.read(source)).equals(drop_provenance(read_case("unplayed")))
    summary = inspect_files(tmp_path)
    assert summary["matches", "fixtures", "merged"].rows() == [(40, 0, 0), (28, 2, 12), (0, 3, 3)]


def test_standard_input_is_read_with_options(monkeypatch, capsys):
    text = BASE_CSV.replace("home,", "Thuis,")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(text.encode()))))
    main(["check", "--column", "home=Thuis", "-", "--format", "json"])
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["file"], row["matches"]) == ("standard input", 56)


def test_unrelated_workbook_in_directory_is_skipped(tmp_path, caplog):
    (tmp_path / "results.csv").write_text(BASE_CSV)
    (tmp_path / "wages.xlsx").write_bytes(build_workbook(Pay=[["name", "wage"]]))
    assert has_base_results(sl.read(tmp_path))
    assert "no header names the teams: wages.xlsx" in caplog.text


def test_directory_of_unrelated_workbooks_is_rejected(tmp_path):
    for file_name in ("wages.xlsx", "bonuses.xlsx"):
        (tmp_path / file_name).write_bytes(build_workbook(Pay=[["name", "wage"]]))
    with pytest.raises(sl.ScorelineError, match="No source has a header"):
        sl.read(tmp_path)
