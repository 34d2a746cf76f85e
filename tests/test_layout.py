"""The shape of the source, as far as import-linter can't hold it."""

import ast
from graphlib import TopologicalSorter

import pytest


@pytest.fixture(scope="module")
def modules(root):
    files = (file for package in ("fuzznet_rules", "solver") for file in (root / package).rglob("*.py"))
    names = {file: ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__") for file in files}
    return {name: ast.parse(file.read_text(encoding="utf-8")) for file, name in names.items()}


def test_no_modules_import_each_other_in_a_circle(modules):
    """Imports within functions and under `TYPE_CHECKING` count."""

    def imported(tree):
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                yield from (name if name in modules else node.module for name in inner)

    graph = {name: set(imported(tree)) & modules.keys() for name, tree in modules.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(modules) > 100
