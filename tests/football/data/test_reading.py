"""The arguments, validation and warnings of `read`."""

import pytest

import scoreline as sl

from readers_support import BASE_CSV, HEADER_LINE, assert_rejected, drop_provenance, read_content
from support import CASES_DIRECTORY, read_case_frame


def test_match_table_round_trips():
    matches = sl.read(
        read_case_frame("weighted_neutral").with_columns(home_xg=1.37, closing_home=2.0)
    )
    assert drop_provenance(sl.read(matches.table())).equals(drop_provenance(matches))


def test_possible_typo_is_reported_but_not_merged(tmp_path, caplog):
    assert "Aldre" in read_content(tmp_path, BASE_CSV.replace("Alder", "Aldre", 1)).teams
    assert "'Aldre' (not 'Alder'?)" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER_LINE, "no matches below the header"),
        ("date,home,away,home_goals\n", "no away_goals column"),
        ("home,away,home_goals,away_goals\nA,B,1,0\n", "row 2: date is missing"),
        (HEADER_LINE + "2023-01-01,A,B,two,0\n", "row 2: home_goals is 'two'"),
        (HEADER_LINE + "2023-01-01,A,B,1,inf\n", "row 2: away_goals is 'inf'"),
        (HEADER_LINE[:-1] + ",neutral\n2023-01-01,A,B,1,0,maybe\n", "row 2: neutral is 'maybe'"),
        (
            HEADER_LINE[:-1] + ",weight\n2023-01-01,A,B,1,0,1\n2023-01-01,A,B,1,0,2\n",
            "different weights",
        ),
    ],
)
def test_invalid_results_file_is_rejected(text, message, tmp_path):
    assert_rejected(tmp_path, text, message)


@pytest.mark.parametrize("source", [5, None, {"home": ["A"]}])
def test_invalid_source_type_is_rejected(source):
    with pytest.raises(sl.ScorelineError, match=f"`sources` must be .* {type(source).__name__}"):
        sl.read(source)


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ("date_order", "ydm"),
        ("covariates", 5),
        ("covariates", "shots"),
        ("columns", None),
        ("columns", {"home": 1}),
        ("sheets", [1]),
        ("alias_files", 5),
    ],
)
def test_invalid_option_error_names_parameter(parameter, value):
    with pytest.raises(sl.ScorelineError, match=f"^`{parameter}`"):
        sl.read(CASES_DIRECTORY / "base.csv", **{parameter: value})
