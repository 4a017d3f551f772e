"""Collision-free placement of labels. All coordinates are in pixels."""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from scoreline.charts.theme import FONT_SIZE
from scoreline.utils.arrays import Bools, Floats

LINE_HEIGHT = FONT_SIZE + 3
POINT_RADIUS = 5  # including padding
CANDIDATE_DISTANCES = np.array([7, 11, 17, 25, 35, 48, 64, 85, 110, 140])
CANDIDATE_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
# (collision weight, temperature) for each pass.
ANNEALING_SCHEDULE = [
    *zip(np.geomspace(0.1, 3, 10), np.linspace(4, 0, 10), strict=True),
    *[(50, 0)] * 3,
]
# Arial's widths in ems, rounded up, for the characters that are far from the default.
CHARACTER_WIDTHS = {
    "ijl'": 0.23,
    " .,:;!/ftI": 0.28,
    "r-()": 0.34,
    "wCDGHNOQRU&": 0.78,
    "mMW%@": 0.95,
}


class _Candidates(NamedTuple):
    """The candidate positions of one label."""

    centres: Floats
    """(axis, candidate)"""
    anchors: Floats
    """(axis, candidate): the end of the leader line, on the label's edge."""
    costs: Floats
    """(candidate,): the cost that does not depend on the other labels."""


def estimate_text_width(text: str) -> float:
    """Return the width to reserve for `text`, in any script."""
    return FONT_SIZE * sum(map(_estimate_character_width, text))


def stack_labels(target_ys: Floats, height: float) -> Floats:
    """Return non-overlapping y coordinates from 0 to `height`, near `target_ys` and in order."""
    order = target_ys.argsort(kind="stable")
    offsets = LINE_HEIGHT * np.arange(len(target_ys))
    residuals = target_ys[order] - offsets
    upper_envelope = np.maximum.accumulate(residuals)
    lower_envelope = np.minimum.accumulate(residuals[::-1])[::-1]
    sorted_ys = ((upper_envelope + lower_envelope) / 2).clip(0, height - offsets[-1]) + offsets
    return sorted_ys[order.argsort()]


def place_point_labels(
    points: Floats, texts: Sequence[str], plot_size: Floats, rule_y: float = np.inf
) -> tuple[Floats, Floats]:
    """Return each label's centre, and the anchor on its edge that is nearest to its point.

    This is simulated annealing: each label in turn takes its cheapest candidate position, given
    the other labels. Gumbel noise in the early passes escapes local minima. Labels avoid a
    horizontal rule at `rule_y`, which would strike them through. `points` and both results
    are (point, axis).
    """
    coordinates, rng = points.T, np.random.default_rng(0)
    half_sizes = np.array(
        [[estimate_text_width(text) / 2 + 2, LINE_HEIGHT / 2] for text in texts]
    ).T
    label_candidates = [
        _generate_candidates(index, coordinates, half_sizes[:, [index]], plot_size[:, None], rule_y)
        for index in range(len(texts))
    ]
    centres, anchors = np.full(coordinates.shape, -1e6), coordinates.copy()
    for collision_weight, temperature in ANNEALING_SCHEDULE:
        for index, candidates in enumerate(label_candidates):
            half_size, is_other = half_sizes[:, [index]], np.arange(len(texts)) != index
            other_boxes = centres[:, is_other], half_sizes[:, is_other]
            other_leaders = coordinates[:, is_other], anchors[:, is_other]
            leaders = coordinates[:, [index]], candidates.anchors
            depths = _compute_overlap(candidates.centres, half_size, *other_boxes)
            penalties = (4 * depths + 40 * (depths > 3)).sum(axis=1)
            penalties += 20 * _find_crossings(*leaders, *other_boxes).sum(axis=1)
            penalties += 20 * _find_crossings(*other_leaders, candidates.centres, half_size).sum(0)
            noise = temperature * rng.gumbel(size=len(penalties))
            best_index = (candidates.costs + collision_weight * penalties - noise).argmin()
            centres[:, index] = candidates.centres[:, best_index]
            anchors[:, index] = candidates.anchors[:, best_index]
    return centres.T, anchors.T


def _estimate_character_width(character: str) -> float:
    for characters, width in CHARACTER_WIDTHS.items():
        if character in characters:
            return width
    return 1 if east_asian_width(character) in "WF" else 0.68 if character.isupper() else 0.56


def _generate_candidates(
    index: int, coordinates: Floats, half_size: Floats, plot_size: Floats, rule_y: float
) -> _Candidates:
    """Return positions around point `index`.

    The cheapest are near the point and level with it, inside the plot, and clear of other points.
    """
    point, other_points = coordinates[:, [index]], np.delete(coordinates, index, axis=1)
    distances = CANDIDATE_DISTANCES.repeat(len(CANDIDATE_ANGLES))
    angles = np.tile(CANDIDATE_ANGLES, len(CANDIDATE_DISTANCES))
    directions = np.array([np.cos(angles), np.sin(angles)])
    centres = point + distances * directions + half_size * directions / np.abs(directions).max(0)
    anchors = point.clip(centres - half_size, centres + half_size)
    radius = np.full((2, 1), POINT_RADIUS)
    overflow = (half_size - centres).clip(0) + (centres + half_size - plot_size).clip(0)
    costs = np.hypot(*(anchors - point)) + 5 * np.abs(directions[1]) - directions[0]
    costs += 1e3 * overflow.sum(axis=0)
    costs += 1e3 * _compute_overlap(centres, half_size, other_points, radius).sum(axis=1)
    costs += 4 * _compute_overlap(centres, half_size, other_points, radius + 5).sum(axis=1)
    costs += 60 * _find_crossings(point, anchors, other_points, radius).sum(axis=1)
    costs += 15 * (abs(centres[1] - rule_y) < 5)
    return _Candidates(centres, anchors, costs)


def _compute_overlap(
    centres: Floats, half_sizes: Floats, other_centres: Floats, other_half_sizes: Floats
) -> Floats:
    """Return the penetration depths (box, other box). Each argument is (axis, box)."""
    distances = np.abs(centres[:, :, None] - other_centres[:, None])
    return np.minimum(*(half_sizes[:, :, None] + other_half_sizes[:, None] - distances)).clip(0)


def _find_crossings(starts: Floats, ends: Floats, centres: Floats, half_sizes: Floats) -> Bools:
    """Return whether each (segment, box) pair intersects, by the separating axis test."""
    midpoints, half_vectors = (starts + ends) / 2, (ends - starts) / 2
    (x, y), (dx, dy) = centres[:, None] - midpoints[:, :, None], half_vectors[:, :, None]
    projected_radii = half_sizes[0] * np.abs(dy) + half_sizes[1] * np.abs(dx)
    overlaps_on_normal = np.abs(dx * y - dy * x) < projected_radii
    depths = _compute_overlap(midpoints, np.abs(half_vectors), centres, half_sizes)
    return overlaps_on_normal & (depths > 0)
