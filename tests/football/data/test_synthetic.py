"""The synthetic league."""

import pytest

import scoreline as sl


@pytest.mark.parametrize(("rounds_played", "result_count"), [(1, 9), (34, 306), (10**9, 306)])
def test_rounds_played_sets_result_count(rounds_played, result_count):
    matches = sl.invented_league(rounds_played=rounds_played)
    assert (len(matches), matches.table().height) == (result_count, 306)


@pytest.mark.parametrize("parameter", ["seed", "rounds_played"])
@pytest.mark.parametrize("value", [-1, 1.5, "3"])
def test_invalid_argument_error_names_parameter(parameter, value):
    with pytest.raises(sl.ScorelineError, match=f"`{parameter}` must be an integer"):
        sl.invented_league(**{parameter: value})
