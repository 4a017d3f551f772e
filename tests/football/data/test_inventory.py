"""The tables that report what was read, merged and excluded."""

import pytest

import scoreline as sl
from scoreline.football.data.inventory import inspect_files, inspect_matches

from support import CASES_DIRECTORY, read_case

DUTCH_CSV = """Dag,Thuis,away,score,status
05/08/2023,Spurs,Elm,2-1,
06/08/2023,Elm,Tottenham,,Cancelled
"""


@pytest.fixture
def inspect_dutch_file(tmp_path):
    (tmp_path / "dutch.csv").write_text(DUTCH_CSV)
    (tmp_path / "aliases.txt").write_text("Spurs,Tottenham\n")

    def inspect_view(view):
        return inspect_files(
            tmp_path / "dutch.csv",
            view,
            date_order="dmy",
            columns={"date": "Dag", "home": "Thuis"},
            alias_files=tmp_path / "aliases.txt",
        )

    return inspect_view


@pytest.mark.parametrize(
    ("view", "columns", "expected_row"),
    [
        ("files", ["matches", "fixtures", "teams", "skipped"], (1, 0, 2, 1)),
        ("columns", ["layout", "column", "heading"], ("plain", "date", "Dag")),
        ("names", ["team", "spelling", "rows"], ("Tottenham", "Spurs", 1)),
        ("rows", ["row", "why"], (3, "skipped: cancelled")),
    ],
)
def test_inspect_files_applies_read_options(view, columns, expected_row, inspect_dutch_file):
    assert inspect_dutch_file(view)[columns].row(0) == expected_row


@pytest.mark.parametrize("view", ["files", "names", "rows"])
def test_inspect_matches_agrees_with_inspect_files(view):
    expected = inspect_files(CASES_DIRECTORY / "unplayed.csv", view)
    assert inspect_matches(read_case("unplayed"), view).equals(expected)


def test_inspect_matches_has_no_columns_view():
    with pytest.raises(sl.ScorelineError, match="needs the source files"):
        inspect_matches(read_case("base"), "columns")


def test_invalid_arguments_are_rejected():
    with pytest.raises(sl.ScorelineError, match=r"`view` must be one of .* got 'teams'"):
        inspect_files(CASES_DIRECTORY / "base.csv", "teams")
    with pytest.raises(sl.ScorelineError, match=r"`matches` must be .* got str"):
        inspect_matches("base.csv")
