"""Delimited text: separators, quoting, line endings and encodings."""

import csv
import io
import random

import polars as pl
import pytest

import scoreline as sl

from readers_support import (
    BASE_CSV,
    HEADER_LINE,
    RESULT_COLUMNS,
    assert_rejected,
    drop_provenance,
    read_content,
)
from support import read_case, read_case_frame


@pytest.mark.parametrize(
    "text",
    [
        BASE_CSV.replace(",", ";"),
        BASE_CSV.replace(",", "\t"),
        BASE_CSV.replace(",", " , "),
        BASE_CSV.replace("\n", "\r\n"),
        BASE_CSV.replace("\n", "\r"),
        BASE_CSV.replace("\n", ",\n\n,,,,\n"),
        BASE_CSV.replace(HEADER_LINE, "DATE,Home Team,Away Team,Home Goals,away-goals\n"),
        BASE_CSV.replace("Alder", '"Alder"').replace(",1\n", ",1.0\n"),
        '\ufeffResults, "so far\n\n' + BASE_CSV,
        BASE_CSV + BASE_CSV,
        BASE_CSV.replace("Alder", "Alder.", 1),
        HEADER_LINE + "".join(reversed(BASE_CSV.splitlines(True)[1:])),
    ],
    ids=range(12),
)
def test_csv_variants_give_identical_matches(text, tmp_path):
    assert drop_provenance(read_content(tmp_path, text)).equals(drop_provenance(read_case("base")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_is_detected(encoding, tmp_path):
    data = BASE_CSV.replace("Alder", "Málaga").encode(encoding)
    assert "Málaga" in read_content(tmp_path, data).teams


@pytest.mark.parametrize("seed", range(25))
def test_random_csv_dialect_is_read(seed, tmp_path):
    rng = random.Random(seed)
    expected = read_case_frame("base").with_columns(
        pl.col("home", "away").replace("Elm", 'Köln "II", e.V.')
    )
    date_format, score_separator = (
        rng.choice(["%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d"]),
        rng.choice("-:\u2013"),
    )
    header = ["Datum", "HOME TEAM", "away", "Result", "home xG", "Referee"]
    rows = [
        [
            f"{day:{date_format}}",
            home,
            away,
            f"{home_goals}{score_separator}{away_goals}",
            rng.choice(["1,5", "1.5"]),
            "x",
        ]
        for day, home, away, home_goals, away_goals in expected.rows()
    ]
    for inserted_row in ([""] * 6, header):
        rows.insert(rng.randrange(len(rows)), inserted_row)
    column_order, buffer = rng.sample(range(6), 6), io.StringIO()
    writer = csv.writer(
        buffer,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    )
    writer.writerows([["Results"]] * rng.randrange(3))
    writer.writerows([row[index] for index in column_order] for row in (header, *rows))
    table = read_content(
        tmp_path, buffer.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    ).table()
    assert table[RESULT_COLUMNS].equals(expected.sort(RESULT_COLUMNS))
    assert (table["home_xg"] == 1.5).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER_LINE + '2023-01-01,"A,B,1,0\n2023-01-02,A,B,1,0\n', "row 2: a quotation mark"),
        (HEADER_LINE[:-1] + ",weight\n2023-01-01,A,B,1,0,0,5\n", "row 2: there are more cells"),
    ],
)
def test_malformed_row_is_rejected(text, message, tmp_path):
    assert_rejected(tmp_path, text, message)


@pytest.mark.parametrize("seed", range(60))
def test_corrupt_csv_is_read_or_rejected(seed, tmp_path):
    rng, characters = random.Random(seed), list(BASE_CSV[:400])
    for _ in range(3):
        characters[rng.randrange(len(characters))] = rng.choice([*',;"\n\0-/ 9é', ""])
    try:
        is_handled = 0 < len(read_content(tmp_path, "".join(characters), "results.csv")) <= 14
    except sl.ScorelineError as error:
        is_handled = "results.csv" in str(error)
    assert is_handled
