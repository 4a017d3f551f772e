"""Resolution of the team names in fixtures."""

import polars as pl
import pytest

import scoreline as sl

from static_support import fit_mle
from support import CASES_DIRECTORY, read_case_frame


def test_team_cannot_play_itself():
    with pytest.raises(sl.ScorelineError, match="Alder cannot play itself"):
        fit_mle("base").predict([("Alder", "alder")])


def test_unknown_team_error_suggests_corrections():
    with pytest.raises(sl.ScorelineError, match=r"'Aldr'. Did you mean 'Alder'.*`alias=.*`new="):
        fit_mle("base").predict([("Aldr", "Birch")])


def test_new_name_in_unplayed_rows_logs_warning(caplog):
    table = read_case_frame("unplayed")
    table = pl.concat([table, table.tail(1).with_columns(home=pl.lit("Cedr"))])
    assert len(sl.MLE().fit(sl.read(table)).predict()) == 3
    assert "newcomers, having no rating: Cedr (not Cedar?)" in caplog.text


def test_new_name_in_separate_fixtures_file_raises(tmp_path):
    path = tmp_path / "next.csv"
    path.write_text("home,away\nAlder,Birch\nElm,Cedr\n")
    for fit, fixtures in (
        (fit_mle("base"), sl.read(path)),
        (sl.MLE().fit(sl.read(CASES_DIRECTORY / "base.csv", path)), None),
    ):
        with pytest.raises(sl.ScorelineError, match=r"next.csv, row 3: no team is called 'Cedr'"):
            fit.predict(fixtures)
        assert fit.declare(alias="Cedr=Cedar").predict(fixtures).table()["away"][1] == "Cedar"
        assert fit.declare(new="Cedr").predict(fixtures).table()["away"][1] == "Cedr"
