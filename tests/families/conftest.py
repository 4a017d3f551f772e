import numpy as np
import pytest

from scoreline.families import FAMILIES


@pytest.fixture
def compute_grid():
    """A function that returns a family's grid for one pair of rates and one shape."""

    def compute_single_grid(family_name, rates, shape):
        family, rates, shape = FAMILIES[family_name], np.array(rates, float), np.array(shape, float)
        size = family.compute_grid_size(rates.max()[None], shape[:, None, None], 1e-10)[0]
        return family.compute_grid(rates[:, None], shape[:, None], int(size))

    return compute_single_grid
