"""Collision-free label placement."""

from itertools import combinations

import numpy as np
import pytest

from scoreline.charts.label_placement import (
    LINE_HEIGHT,
    estimate_text_width,
    place_point_labels,
    stack_labels,
)


@pytest.mark.parametrize("seed", [0, 1, 4])
def test_labels_stay_in_bounds_without_overlap(seed):
    rng, plot_size = np.random.default_rng(seed), np.array([290.0, 460.0])
    points = (plot_size * rng.normal(0.5, 0.03 + 0.03 * seed, (20, 2))).clip(10, plot_size - 10)
    texts = ["n" * length for length in rng.integers(6, 16, 20)]
    centres, _ = place_point_labels(points, texts, plot_size)
    half_sizes = np.array([[estimate_text_width(text) / 2, 6] for text in texts])
    assert ((half_sizes <= centres) & (centres <= plot_size - half_sizes)).all()
    for first_index, second_index in combinations(range(20), 2):
        distances = np.abs(centres[first_index] - centres[second_index])
        assert (distances >= half_sizes[first_index] + half_sizes[second_index]).any()
    assert (np.abs(centres[:, None] - points) > half_sizes[:, None]).any(axis=2).all()

    target_ys = rng.uniform(0, 60, 6)
    sorted_ys = stack_labels(target_ys, 200)[target_ys.argsort()]
    assert sorted_ys[0] >= 0
    assert np.diff(sorted_ys).min() >= LINE_HEIGHT - 1e-9
