"""Removing and adding a book's overround."""

import numpy as np
import pytest

import scoreline as sl

from support import approx

OUTRIGHT_ODDS = [2.5, 4, 6, 9, 13, 17, 21, 26, 34, 41, 51, 67, 81, 101, 151, 201, 251, 501, 751]
OUTRIGHT_ODDS.append(1001)


@pytest.mark.parametrize(
    ("odds", "first_probabilities"),
    [
        ([2.1, 3.4, 3.6], (0.454343, 0.460162, 0.460174, 0.458666, 0.457795)),
        ([2, 4, 4], (0.5,) * 5),
        ([1.5, 2.6], (0.634146, 0.641026, 0.644650, 0.641026, 0.641430)),
        ([1.9, 1.9], (0.5,) * 5),
        (OUTRIGHT_ODDS, (0.312477, None, 0.353500, 0.346320, 0.328866)),
        ([2.2, 3.7, 4.0], (0.466289, 0.462940, 0.463035, 0.463765, 0.464369)),
    ],
)
def test_remove_margin_matches_reference_values(odds, first_probabilities, caplog):
    methods = "multiplicative", "additive", "power", "shin", "odds-ratio"
    for method, expected in zip(methods, first_probabilities, strict=True):
        if expected is None:
            with pytest.raises(sl.ScorelineError, match=r'8 outcomes .* `method="power"`'):
                sl.remove_margin(odds, method)
        else:
            fair = sl.remove_margin(odds, method)
            assert (fair[0], fair.sum()) == approx((expected, 1))
    assert ("-2.52%, is negative" in caplog.text) == (odds[0] == 2.2) == bool(caplog.text)


def test_shin_parameter_is_the_insider_share():
    assert sl.odds_table([2.1, 3.4, 3.6], "shin")["parameter"][0] == approx(0.024083)


@pytest.mark.parametrize("price", [1.0, 0, np.nan, -150, np.inf, "+150", "two", "3/0", None])
def test_invalid_price_error_names_the_value(method, price):
    with pytest.raises(sl.ScorelineError, match="`odds` must be decimal odds above 1") as error:
        sl.remove_margin([price, 15, 41], method)
    assert f"got {price}." in str(error.value)


@pytest.mark.parametrize(("outcome_count", "winners"), [(2, 1), (3, 1), (3, 2), (20, 1), (20, 4)])
def test_remove_margin_inverts_add_margin(method, outcome_count, winners):
    fair = winners * np.random.default_rng(0).dirichlet(np.full(outcome_count, 2), 2000)
    fair = fair[fair.max(axis=1) < 0.88]
    odds = sl.add_margin(fair, "6%", method, winners=winners)
    assert (1 / odds).sum(axis=1) == approx(1.06 * winners, 1e-10)
    assert sl.remove_margin(odds, method, winners=winners) == approx(fair, 1e-10)


@pytest.mark.parametrize("method", ["power", "odds-ratio", "shin"])
@pytest.mark.parametrize("outcome_count", [2, 3, 30])
def test_extreme_books_converge_and_preserve_order(method, outcome_count):
    rng = np.random.default_rng(1)
    odds = 1 + rng.lognormal(np.log(outcome_count), 2.5, (3000, outcome_count))
    odds = np.sort(odds[(1 / odds).sum(axis=1) > (1 if method == "shin" else 0)])
    fair = sl.remove_margin(odds, method)
    assert fair.sum(axis=1) == approx(1, 1e-9)
    assert (np.diff(fair) <= 0).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sl.add_margin([0.97, 0.03], 0.1, "multiplicative"), "odds of 1 or less"),
        (lambda: sl.add_margin([0.5, 0.4], 0.05), "`probabilities` .* sum to 1"),
        (lambda: sl.add_margin(["half", 0.5], 0.05), "`probabilities` must be a number"),
        (lambda: sl.add_margin([0.5, 0.5], 5), "`margin` must be from 0 to 1.* got 5"),
        (lambda: sl.remove_margin([2.0]), "`odds` .* every outcome"),
        (lambda: sl.remove_margin([1.2, 1.3], winners=2), "`winners` .* one loser, got 2"),
        (lambda: sl.remove_margin([[2, 2], [3, 3, 3]]), "same number"),
        (lambda: sl.remove_margin([2, 2], "log"), "`method` must be one of .* got 'log'"),
    ],
)
def test_invalid_book_arguments_raise(call, message):
    with pytest.raises(sl.ScorelineError, match=message):
        call()
