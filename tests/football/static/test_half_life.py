"""Automatic selection of the half-life."""

from dataclasses import replace

import pytest

import scoreline as sl

from simulation import TUNING, simulate_leagues
from support import read_case


def select_half_life(form_days):
    """Return the half-life selected for a simulated league whose form lasts about `form_days`."""
    supremacy_tuning = replace(
        TUNING.margin, drift=0, jump=0, form_sd=0.3, form_lifetime_days=form_days, form_retention=1
    )
    table = simulate_leagues(0, seasons=6, tuning=replace(TUNING, margin=supremacy_tuning)).table
    return sl.MLE(half_life="auto").fit(sl.read(table)).model.half_life


def test_auto_half_life_increases_with_form_persistence():
    assert select_half_life(400) < 200 < 400 < select_half_life(1e6)


@pytest.mark.parametrize("model_class", [sl.MLE, sl.Bayes, sl.Hierarchical])
def test_saved_fit_stores_selected_half_life(model_class, tmp_path):
    matches = read_case("season_20")
    model_class(half_life="auto").fit(matches).save(tmp_path / "fit")
    fit = sl.load(tmp_path / "fit")
    assert fit.ratings().equals(model_class(half_life=fit.model.half_life).fit(matches).ratings())


def test_auto_half_life_is_prior_median_with_few_results():
    assert sl.Hierarchical(half_life="auto").fit(read_case("round_one")).model.half_life == 360
