"""The examples in docstrings and pages print what they show."""

import doctest
import importlib
from pathlib import Path

import pytest

import linkassess as la
from linkassess._cli.output import aligned

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "module",
    [
        "_assess",
        "_comparison",
        "_models.bter",
        "_models.chung_lu",
        "_models.kronecker",
        "_evaluation",
        "_similarity",
        "_triangles",
        "_truth",
        "_graph.bipartite",
        "_graph.one_mode",
        "_mixing",
        "_randomize",
        "_reading",
    ],
)
def test_docstrings(module):
    failed, attempted = doctest.testmod(
        importlib.import_module(f"linkassess.{module}"), optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert attempted
    assert not failed


@pytest.mark.parametrize(
    "page", ["README.md", "docs/api.md", "docs/decisions.md", "docs/triangles.md", "docs/models.md"]
)
def test_pages(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(
        page, module_relative=False, encoding="utf-8", optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert attempted
    assert not failed


def test_the_readme_shows_the_output_of_the_example():
    graph = la.read_bipartite(ROOT / "examples/baskets.csv", layout="baskets")
    table = aligned(la.assess(graph, rng=1).top(6))
    assert table in (ROOT / "README.md").read_text(encoding="utf-8")
