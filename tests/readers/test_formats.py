"""Format detection, and the formats other than delimited text."""

import gzip
import io
import random
import sqlite3
from contextlib import closing

import pandas as pd
import polars as pl
import pyarrow.csv
import pytest

import scoreline as sl

from readers_support import (
    BASE_CSV,
    RESULT_COLUMNS,
    assert_rejected,
    build_workbook,
    drop_provenance,
    has_base_results,
    read_content,
)
from support import CASES_DIRECTORY, read_case, read_case_frame


@pytest.mark.parametrize(
    "serialize",
    [
        lambda _: gzip.compress(BASE_CSV.encode("utf-16")),
        lambda table: table.to_parquet(),
        lambda table: table.to_json(orient="records", lines=True, date_format="iso"),
        lambda table: table.assign(date=table["date"].dt.as_unit("ms").astype(int)).to_json(),
        lambda table: table.to_json(orient="split", date_format="iso"),
        lambda table: table.to_json(orient="index", date_format="iso"),
        lambda table: table.astype(str).to_dict("list"),
        lambda table: {"data": {"games": table.astype(str).to_dict("records")}},
        lambda _: build_workbook(
            Notes=[["Hello"]],
            Games=[["Title"], [], RESULT_COLUMNS, *read_case_frame("base").rows()],
        ),
    ],
)
def test_format_is_detected_from_content(serialize, tmp_path):
    table = pd.read_csv(CASES_DIRECTORY / "base.csv", parse_dates=["date"])
    assert has_base_results(read_content(tmp_path, serialize(table)))


def test_sheets_option_selects_workbook_sheets(tmp_path):
    rows = read_case_frame("base").rows()
    workbook_data = build_workbook(
        One=[RESULT_COLUMNS, *rows[:20]], Two=[RESULT_COLUMNS, *rows[20:]]
    )
    assert has_base_results(read_content(tmp_path, workbook_data))
    assert len(read_content(tmp_path, workbook_data, sheets="two")) == 36
    with pytest.raises(sl.ScorelineError, match=r"called Three\. It has One and Two"):
        read_content(tmp_path, workbook_data, sheets="Three")
    with pytest.raises(sl.ScorelineError, match="sheet Two, row 3: home_goals is 'x'"):
        read_content(
            tmp_path,
            build_workbook(
                One=[RESULT_COLUMNS, *rows], Two=[[], RESULT_COLUMNS, (*rows[0][:3], "x", 1)]
            ),
        )


def test_database_is_read_without_modification(tmp_path):
    path = tmp_path / "a #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        pd.read_csv(CASES_DIRECTORY / "base.csv").to_sql("games", connection)
        connection.executescript(
            'ALTER TABLE games RENAME TO "the ""games"""; CREATE TABLE clubs (name);'
            'CREATE VIEW wins AS SELECT * FROM "the ""games""" WHERE home_goals > away_goals'
        )
    original_bytes = path.read_bytes()
    assert has_base_results(sl.read(path))
    home_wins = read_case_frame("base").filter(pl.col("home_goals") > pl.col("away_goals"))
    assert len(sl.read(path, sheets="wins")) == home_wins.height
    assert path.read_bytes() == original_bytes


@pytest.mark.parametrize(
    "load_frame",
    [
        pl.read_csv,
        pl.scan_csv,
        pd.read_csv,
        lambda path: pd.read_csv(path, parse_dates=["date"], dtype={"home": "category"}),
        lambda path: pd.read_csv(path).convert_dtypes(),
        pyarrow.csv.read_csv,
    ],
)
def test_dataframes_are_read(load_frame):
    assert drop_provenance(sl.read(load_frame(CASES_DIRECTORY / "unplayed.csv"))).equals(
        drop_provenance(read_case("unplayed"))
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("<!DOCTYPE html><html>", "web page"),
        ('{"matches": []}', "no list of matches"),
        ("[1,\n2 3]", "line 2: invalid JSON"),
    ],
)
def test_invalid_content_is_rejected(text, message, tmp_path):
    assert_rejected(tmp_path, text, message)


@pytest.mark.parametrize("seed", range(30))
def test_corrupt_file_is_read_or_rejected(seed, tmp_path):
    rng, table = random.Random(seed), read_case_frame("base").head(8)
    table.write_parquet(parquet_buffer := io.BytesIO())
    serializations = [
        parquet_buffer.getvalue(),
        table.write_json().encode(),
        build_workbook(A=[RESULT_COLUMNS, *table.rows()]),
    ]
    data = bytearray(serializations[seed % 3])
    for _ in range(2):
        data[rng.randrange(len(data))] = rng.choice(b'[]{}",:0\xff')
    try:
        is_handled = 0 < read_content(tmp_path, bytes(data)).table().height <= 8
    except sl.ScorelineError as error:
        is_handled = "data" in str(error)
    assert is_handled
