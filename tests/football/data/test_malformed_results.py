"""Results files with duplicate, invalid or ambiguous rows: fit correctly, or name the cause."""

from datetime import date

import polars as pl
import pytest

import scoreline as sl

from static_support import BASE_LOG_LIKELIHOOD, fit_mle
from support import CASES_DIRECTORY, approx, read_case, read_case_frame


def test_duplicate_rows_are_dropped(caplog):
    assert fit_mle("duplicates").log_likelihood == approx(BASE_LOG_LIKELIHOOD)
    assert "Dropped 12 repeated rows" in caplog.text


def test_two_scores_on_one_date_conflict_only_across_files(tmp_path, caplog):
    rematch = read_case_frame("base").head(1).with_columns(home_goals=pl.lit(7, pl.Int64))
    assert len(sl.read(pl.concat([read_case_frame("base"), rematch]))) == 57
    assert "Kept as two matches" in caplog.text
    rematch.write_csv(tmp_path / "other.csv")
    with pytest.raises(sl.ScorelineError, match=r"scores in .*base.csv, row 2.*other.csv, row 2"):
        sl.read(CASES_DIRECTORY / "base.csv", tmp_path / "other.csv")


@pytest.mark.parametrize(
    ("case_name", "message"),
    [
        ("self_match", "row 58: Alder cannot play itself"),
        ("negative_goals", "row 2: home_goals is '-1'"),
        ("fractional_goals", "row 2: home_goals is '1.9'"),
        ("missing_goal", r"row \d+: \w+_goals is empty: a score is missing"),
        ("blank_team", "row 2: home is empty"),
        ("negative_weight", "row 2: weight is '-1'"),
        ("nan_weight", "row 2: weight is 'NaN'"),
    ],
)
def test_invalid_row_error_names_file_and_row(case_name, message):
    with pytest.raises(sl.ScorelineError, match=f"{case_name}.csv, {message}"):
        read_case(case_name)


def test_unplayed_rows_are_default_fixtures(caplog):
    fit = fit_mle("unplayed")
    assert "2 unplayed rows" in caplog.text
    assert fit.log_likelihood == approx(BASE_LOG_LIKELIHOOD)
    assert fit.predict().table()["home"].to_list() == ["Alder", "Cedar"]


def test_name_variants_are_merged(caplog):
    fit = fit_mle("name_variants")
    assert "'alder' as 'Alder'" in caplog.text
    assert len(fit.teams) == 8
    assert fit.log_likelihood == approx(BASE_LOG_LIKELIHOOD)


def test_footer_row_is_skipped(tmp_path, caplog):
    path = tmp_path / "footer.csv"
    path.write_text((CASES_DIRECTORY / "base.csv").read_text() + "#REF!,,,,\n")
    assert len(sl.read(path)) == 56
    assert "footer.csv, row 58" in caplog.text


def test_day_first_dates_are_detected():
    assert read_case("day_first_dates").table()["date"].equals(read_case("base").table()["date"])


def test_ambiguous_dates_require_date_order(tmp_path):
    path = tmp_path / "short.csv"
    lines = (CASES_DIRECTORY / "day_first_dates.csv").read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:9]))
    with pytest.raises(sl.ScorelineError, match=r"row 2: 05/08/2023 could be.*date.order"):
        sl.read(path)
    assert sl.read(path, date_order="dmy").table()["date"].max() == date(2023, 8, 12)
    assert sl.read(path, date_order="mdy").table()["date"].max() == date(2023, 12, 8)
