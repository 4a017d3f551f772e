"""Connected components of graphs given as edge lists.

SciPy's csgraph gives the same results, but one call to it costs as much as half a league's fit.
"""

import numpy as np

from scoreline.utils.arrays import Ints


def label_components(node_count: int, sources: Ints, targets: Ints) -> Ints:
    """Label each node with the lowest node of its component. The edges are undirected."""
    return _find_lowest_ancestors(
        node_count, np.concatenate([sources, targets]), np.concatenate([targets, sources])
    )


def group_indices(labels: Ints) -> list[Ints]:
    """Return the indices of each distinct value of `labels`, in ascending order of both."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.diff(labels[order]).nonzero()[0] + 1)


def label_strong_components(node_count: int, sources: Ints, targets: Ints) -> Ints:
    """Label each node with the lowest node of its strongly connected component."""
    while True:
        ancestors = _find_lowest_ancestors(node_count, sources, targets)
        descendants = _find_lowest_ancestors(node_count, targets, sources)
        if (ancestors == descendants).all():
            return ancestors
        # No cycle uses an edge whose ends differ in either label.
        labels = ancestors * node_count + descendants
        is_internal = labels[sources] == labels[targets]
        sources, targets = sources[is_internal], targets[is_internal]


def _find_lowest_ancestors(node_count: int, sources: Ints, targets: Ints) -> Ints:
    labels = np.arange(node_count)
    while True:
        new_labels = labels.copy()
        np.minimum.at(new_labels, targets, labels[sources])
        new_labels = new_labels[new_labels]
        if not new_labels.any() or (new_labels == labels).all():
            return new_labels
        labels = new_labels


class DisjointSet:
    """Components that merge one edge at a time. A component's nodes share one `members` list."""

    def __init__(self, node_count: int) -> None:
        self.members = [[node] for node in range(node_count)]

    def merge(self, first_node: int, second_node: int) -> tuple[int, int]:
        """Merge the nodes' components. Return their sizes, ascending, or zeros if already one."""
        smaller, larger = self.members[first_node], self.members[second_node]
        if smaller is larger:
            return 0, 0
        if len(smaller) > len(larger):
            smaller, larger = larger, smaller
        sizes = len(smaller), len(larger)
        larger += smaller
        for node in smaller:
            self.members[node] = larger
        return sizes
