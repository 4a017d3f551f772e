"""Inputs and assertions shared by the tests of `readers` and `football.data`."""

import io
import json

import pytest
import xlsxwriter

import scoreline as sl

from support import CASES_DIRECTORY, read_case

BASE_CSV = (CASES_DIRECTORY / "base.csv").read_text()
HEADER_LINE, *BASE_LINES = BASE_CSV.splitlines(True)
RESULT_COLUMNS = "date", "home", "away", "home_goals", "away_goals"


def read_content(directory, content, file_name="data", **options):
    """Write `content` (text, bytes or a JSON value) to a file in `directory`, and read it."""
    data = content if isinstance(content, str | bytes) else json.dumps(content)
    (directory / file_name).write_bytes(data.encode() if isinstance(data, str) else data)
    return sl.read(directory / file_name, **options)


def assert_rejected(directory, content, message):
    """Assert that reading `content` raises an error that names the file and matches `message`."""
    with pytest.raises(sl.ScorelineError, match=message) as error_info:
        read_content(directory, content, "results.csv")
    assert "results.csv" in str(error_info.value)


def has_base_results(matches):
    return matches.table()[RESULT_COLUMNS].equals(read_case("base").table()[RESULT_COLUMNS])


def drop_provenance(matches):
    """Return the match table without locations and original spellings."""
    return matches.table().drop("file", "row", "^.*_as_written$")


def list_scores(matches):
    """Return (home_goals, away_goals) for each row, in file order."""
    return matches.table().sort("row")["home_goals", "away_goals"].rows()


def build_workbook(**rows_by_sheet):
    """Return an .xlsx file whose tables start in column B."""
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"default_date_format": "d/m/yy"}) as workbook:
        for sheet_name, rows in rows_by_sheet.items():
            sheet = workbook.add_worksheet(sheet_name)
            for row_index, row in enumerate(rows):
                sheet.write_row(row_index, 1, row)
    return buffer.getvalue()
