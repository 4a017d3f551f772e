"""The `new`, `like` and `alias` settings."""

import numpy as np
import polars as pl
import pytest

import scoreline as sl

from static_support import fit_mle
from support import approx, get_rating, read_case, read_case_frame


def test_point_fit_rates_mixture_at_its_mean():
    fit, undeclared_fit = fit_mle("base", like="Ivy=Alder:3,Fir:1"), fit_mle("base")
    alder, fir, ivy = (get_rating(fit, team) for team in ("Alder", "Fir", "Ivy"))
    for column in ("attack", "defence"):
        assert ivy[column] == approx(0.75 * alder[column] + 0.25 * fir[column], 1e-12)
        assert alder[f"{column}_sd"] == get_rating(undeclared_fit, "Alder")[f"{column}_sd"]


def test_mixture_draw_takes_attack_and_defence_from_one_reference():
    fit = sl.Bayes(like={"Ivy": {"Alder": 0.3, "Fir": 0.7}}).fit(read_case("base"))
    strengths = np.array([fit.draws["attack"], fit.draws["defence"]])
    ivy, alder, fir = (strengths[..., fit.teams.index(team)] for team in ("Ivy", "Alder", "Fir"))
    is_from_alder, is_from_fir = (ivy == alder).all(axis=0), (ivy == fir).all(axis=0)
    assert (is_from_alder ^ is_from_fir).all()
    assert is_from_alder.mean() == approx(0.3, 0.002)


def test_alias_merges_results_and_their_duplicates():
    table = read_case_frame("base")
    renamed_rows = table.tail(30).with_columns(
        pl.col("home", "away").replace("Alder", "The Alders")
    )
    matches = sl.read(table.head(40), renamed_rows)
    fit = sl.MLE(alias={"the alders": "Alder"}).fit(matches)
    assert fit.ratings().equals(fit_mle("base").ratings())
    assert fit.predict([("The Alders", "Elm")]).table()["home"][0] == "Alder"
    with pytest.raises(sl.ScorelineError, match="rating of its own"):
        sl.MLE().fit(matches).declare(alias="The Alders=Alder")


def test_declared_team_with_results_keeps_its_rating(caplog):
    fit = fit_mle("base", new="Alder", like="Fir=Elm")
    assert fit.ratings().equals(fit_mle("base").ratings())
    assert "Alder and Fir" in caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"like": "Ivy=Nrth A:1"}, "Did you mean 'North A'"),
        ({"like": "Ivy=North A:1,South A:1"}, "no chain of results"),
        ({"like": "Ivy=North A:-1"}, "zero or more"),
        ({"like": "Ivy=North A:much"}, 'Write it as `like="'),
        ({"like": "Ivy=Yew", "new": "Yew"}, "reference team Yew has no rating"),
        ({"like": {"Ivy": "North A"}}, "`like` must be a mapping"),
        ({"like": {"Ivy": {"North A": "1"}}}, "`like` must be a mapping"),
        ({"like": 5}, "`like` must be a string or a list of strings, got 5"),
        ({"alias": "NA=Nrth A"}, "Did you mean 'North A'"),
        ({"alias": "North A=Nrth B"}, "no team is called 'Nrth B'"),
        ({"alias": ["NA=North A", "na=North B"]}, "two teams"),
        ({"alias": ["a=b", "b=a"]}, "itself an alias"),
        ({"alias": "NA"}, 'Write it as `alias="'),
        ({"alias": {"NA": 1}}, "`alias` must be a mapping"),
        ({"new": " "}, "cannot be empty"),
        ({"new": [1]}, "`new` must be a string or a list of strings"),
    ],
)
def test_invalid_declaration_raises(settings, message):
    with pytest.raises(sl.ScorelineError, match=message):
        fit_mle("two_groups", **settings)


def test_rating_system_rejects_mixtures():
    with pytest.raises(sl.ScorelineError, match="`like` does not apply to the elo model"):
        sl.Elo().fit(read_case("base")).declare(like="Ivy=Alder")
