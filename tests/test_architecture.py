"""Properties of the import graph that import-linter's layers do not cover."""

import ast

import numpy as np
from scipy.sparse.csgraph import connected_components

from support import PROJECT_ROOT

SOURCE_DIRECTORY = PROJECT_ROOT / "src"


def build_import_graph():
    """Map each module to those that it imports, including lazily or only for type checking."""
    paths = {
        ".".join(path.relative_to(SOURCE_DIRECTORY).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in SOURCE_DIRECTORY.rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        graph[module] = {
            submodule if (submodule := f"{node.module}.{alias.name}") in paths else node.module
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        } & paths.keys()
    return graph


def find_cycles(graph):
    """Return the strongly connected components that have more than one module."""
    modules = np.array(sorted(graph))
    adjacency = np.array([[target in graph[source] for target in modules] for source in modules])
    component_count, labels = connected_components(adjacency, connection="strong")
    components = [modules[labels == label].tolist() for label in range(component_count)]
    return [component for component in components if len(component) > 1]


def test_find_cycles_detects_an_indirect_cycle():
    assert find_cycles({"a": {"b"}, "b": {"c"}, "c": {"a"}, "d": {"a"}}) == [["a", "b", "c"]]


def test_no_import_cycle_is_longer_than_a_model_and_its_fit():
    graph = build_import_graph()
    assert "scoreline.forecast" in graph["scoreline.football.fit"]
    assert [cycle for cycle in find_cycles(graph) if len(cycle) > 2] == []
