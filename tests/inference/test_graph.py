"""Connected components, compared with SciPy."""

import numpy as np
import pytest
from scipy import sparse

from scoreline.inference.graph import label_components, label_strong_components


@pytest.mark.parametrize("seed", range(30))
def test_components_match_scipy(seed):
    sources, targets = np.random.default_rng(seed).integers(40, size=(2, 20 + 3 * seed))
    graph = sparse.coo_array((np.ones(len(sources)), (sources, targets)), (40, 40))
    for connection, labels in (
        ("weak", label_components(40, sources, targets)),
        ("strong", label_strong_components(40, sources, targets)),
    ):
        expected = sparse.csgraph.connected_components(graph, connection=connection)[1]
        assert np.array_equal(labels[:, None] == labels, expected[:, None] == expected)
