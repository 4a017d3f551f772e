"""Input size limits."""

import gzip
import io
import zipfile

import pytest
import xlsxwriter

import scoreline as sl
from scoreline.readers import limits

from readers_support import BASE_CSV, HEADER_LINE, RESULT_COLUMNS, assert_rejected, read_content


def build_workbook_with_distant_cell():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, RESULT_COLUMNS)
        sheet.write(1_000_000, 1000, 1)
    return buffer.getvalue()


def build_zip_archive(byte_count):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(byte_count))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("build_input", "message"),
    [
        (lambda: BASE_CSV * 1000, "limit of 1 MB"),
        (lambda: gzip.compress(bytes(2 * 10**6)), "decompressed, is over the limit of 1 MB"),
        (lambda: build_zip_archive(2 * 10**6), "decompressed, is over the limit of 1 MB"),
        (lambda: "home,away" + ",x" * 2000, "2,000 columns"),
        (build_workbook_with_distant_cell, "100,000,000 cells"),
        (lambda: '{"a":' * 101 + "1" + "}" * 101, "100 levels"),
        (
            lambda: "home,away\n" + "".join(f"A{index},B{index}\n" for index in range(10_001)),
            "20,000 teams",
        ),
    ],
)
def test_oversized_input_is_rejected(build_input, message, tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "MB", 1)
    with pytest.raises(sl.ScorelineError, match=message):
        read_content(tmp_path, build_input())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER_LINE + "2023-01-01,A,B,1,1e9\n", "over the limit of 150"),
        (HEADER_LINE + f"2023-01-01,{'A' * 201},B,1,1\n", "over 200 characters"),
        pytest.param("[" * 100_000 + "]" * 100_000, "limit of 100 levels", id="deep"),
    ],
)
def test_oversized_value_is_rejected(text, message, tmp_path):
    assert_rejected(tmp_path, text, message)
