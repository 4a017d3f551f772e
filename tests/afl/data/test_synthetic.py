"""The simulated competition."""

import pytest

import scoreline as sl


@pytest.mark.parametrize(("name", "value"), [("seed", -1), ("seasons", 0), ("rounds_left", 66)])
def test_invalid_argument_raises(name, value):
    with pytest.raises(sl.ScorelineError, match=f"`{name}` must be an integer .*, got {value}"):
        sl.afl.invented_competition(**{name: value})
