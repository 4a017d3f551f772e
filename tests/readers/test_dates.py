"""Date notations and inference of the field order."""

import random
from datetime import date, timedelta

import pytest

import scoreline as sl

from readers_support import BASE_CSV, HEADER_LINE, assert_rejected, read_content


@pytest.mark.parametrize(
    "date_format",
    [
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%d-%b-%y"),
        *("%A, %B %d, %Y", "%Y-%m-%dT20:45:00+02:00", "%d/%m/%Y 15:00", "serial"),
    ],
)
def test_date_formats_are_parsed(date_format, tmp_path):
    rng = random.Random(0)
    dates = sorted(date(1990, 1, 1) + timedelta(offset) for offset in rng.sample(range(13_000), 60))
    texts = [
        (day - date(1899, 12, 30)).days if date_format == "serial" else day.strftime(date_format)
        for day in dates
    ]
    matches = read_content(tmp_path, HEADER_LINE + "".join(f'"{text}",A,B,1,0\n' for text in texts))
    assert matches.table()["date"].to_list() == dates


@pytest.mark.parametrize(
    "text",
    [
        *("Aug 13 2023 - 7:00pm", "13 de agosto de 2023", "dimanche 13 août 2023 à 21h00"),
        *("So., 13.08.2023", "13. August 2023", "Sunday 13th August 2023", "13ago2023"),
        *("2023-08-13 19:00:00Z", "1691953200", "45151.79", "202308131900", "2023.8.13"),
    ],
)
def test_free_text_dates_are_parsed(text, tmp_path):
    matches = read_content(tmp_path, f'{HEADER_LINE}"{text}",A,B,1,0')
    assert matches.table()["date"][0] == date(2023, 8, 13)


@pytest.mark.parametrize("seed", range(20))
def test_date_order_is_inferred_correctly_or_rejected(seed, tmp_path):
    rng = random.Random(seed)
    start_date = date(2001, 1, 1) + timedelta(rng.randrange(8000))
    dates = [
        start_date + timedelta(offset)
        for offset in sorted(rng.sample(range(60), rng.choice([3, 4, 30])))
    ]
    order = rng.choice(["dmy", "mdy", "ymd"])
    date_format = rng.choice("/.-").join(f"%{field}" for field in order)
    text = HEADER_LINE + "".join(f"{day:{date_format}},A,B,1,0\n" for day in dates)
    assert read_content(tmp_path, text, date_order=order).table()["date"].to_list() == dates
    try:
        is_handled = read_content(tmp_path, text).table()["date"].to_list() == dates
    except sl.ScorelineError as error:
        is_handled = "`date_order`" in str(error)
    assert is_handled


def test_dates_partly_converted_by_spreadsheet_are_rejected(tmp_path):
    dates = [date(2023, 8, 5) + timedelta(7 * week) for week in range(16)]
    cells = [f"{day:%Y-%d-%m}" if day.day <= 12 else f"{day:%d/%m/%Y}" for day in dates]
    with pytest.raises(sl.ScorelineError, match="row 2: 2023-05-08 may have its day and month"):
        read_content(tmp_path, HEADER_LINE + "".join(f"{cell},A,B,1,0\n" for cell in cells))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(
            BASE_CSV.replace("2023-", "23-"), "row 2: 23-08-05 seems to have its year", id="yy"
        ),
        ("Title\n\n" + HEADER_LINE + "\n2023-02-30,A,B,1,0\n", "row 5: date is '2023-02-30'"),
        (HEADER_LINE + "13/01/2023,A,B,1,0\n01/14/2023,A,B,1,0\n", "row 3: date is '01/14/2023'"),
    ],
)
def test_invalid_date_is_rejected(text, message, tmp_path):
    assert_rejected(tmp_path, text, message)
