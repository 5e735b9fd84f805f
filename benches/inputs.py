"""The graphs of the benchmarks, from the folder that LINKASSESS_DATA names."""

import json
import os
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

import linkassess as la
from linkassess._graph import AnyGraph

SNAP = {
    "ca-HepTh": ".txt",
    "wiki-Vote": ".txt",
    "soc-Epinions1": ".txt.gz",
    "web-NotreDame": ".txt.gz",
}


def data(name: str, folder: str = "bipartite") -> Path:
    return Path(os.environ["LINKASSESS_DATA"], folder, name)


def with_degrees(left: list[int], right: list[int]) -> la.BipartiteGraph:
    """A random graph with these degrees: Ryser's greedy construction, then a long chain."""
    room, targets = np.array(right), []
    for degree in left:
        targets.append(np.argsort(-room, kind="stable")[:degree])
        room[targets[-1]] -= 1
    assert not room.any(), "no graph has these degrees"
    sources = np.repeat(np.arange(len(left)), left)
    greedy = la.BipartiteGraph.from_edges(sources, np.concatenate(targets))
    return la.randomize(greedy, rounds=1000, rng=1)


def movielens_small(**options: object) -> la.BipartiteGraph:
    ratings = data("movielens-small/ratings.csv")
    return la.read_bipartite(ratings, left="movieId", right="userId", **options)


def snap(name: str, *, directed: bool = False) -> la.Graph | la.DiGraph:
    return la.read_graph(data(name + SNAP[name], "graphs"), directed=directed)


def skewed(kind: type[AnyGraph], nodes: int, draws: int) -> AnyGraph:
    """Both ends of an edge favour the same nodes: the k-th has a degree near c / sqrt(k)."""
    rng = np.random.default_rng(0)
    ends = (rng.random((2, draws)) ** 2 * nodes).astype(np.int64)
    return kind.from_edges(*rng.permutation(nodes)[ends])


GRAPHS = {
    "senate114": lambda: la.read_bipartite(data("senate114.csv"), layout="matrix"),
    "groceries": lambda: la.read_bipartite(data("groceries.csv"), layout="baskets"),
    "movielens-small": movielens_small,
    "MovieLens 1M degrees": lambda: with_degrees(
        **json.loads(data("movielens-1m-degrees.json").read_text())
    ),
    "retail": lambda: la.read_bipartite(data("retail.dat.gz"), layout="baskets"),
}

WITH_TRUTH = {
    "film series": lambda: (
        movielens_small(weight="rating", min_weight=4),
        la.GroundTruth.read(data("movielens-small/franchises.csv")),
    ),
    "drug classes": lambda: (
        la.read_bipartite(data("drug-targets.tsv"), left="drugbank_id", right="GeneID"),
        la.GroundTruth.read(data("drug-classes.csv")),
    ),
    "yeast complexes": lambda: (
        la.read_graph(data("yeast-collins.txt", "graphs")),
        la.GroundTruth.read(data("yeast-complexes.csv", "graphs")),
    ),
}


def long_tailed(nodes: int, mean: float, spread: float, most: int) -> dict[int, int]:
    """The nodes of each degree, by a log-normal that is cut off at `most`, with this `mean`."""

    def degrees(centre: float) -> np.ndarray:
        below_most = ndtr((np.log(most) - centre) / spread)
        quantiles = ndtri((np.arange(nodes) + 0.5) / nodes * below_most)
        return np.exp(centre + spread * quantiles).round().clip(1).astype(np.int64)

    centre = brentq(lambda centre: degrees(centre).mean() - mean, -10, np.log(most))
    return dict(zip(*np.unique(degrees(centre), return_counts=True), strict=True))


def ratings() -> la.BipartiteGraph:
    """Netflix's shape: 17,770 x 480,000, with 100 million edges, and blocks among small nodes."""
    # The model's hubs fall short of their degrees.
    edges = 110.6e6
    films = long_tailed(17_770, edges / 17_770, 2.35, 330_000)
    users = long_tailed(480_000, edges / 480_000, 1.25, 17_000)
    return _with_blocks(films, users)


def wide(edges: int) -> la.BipartiteGraph:
    """Ten edges a node on both sides, with long tails, and dense blocks among the small nodes."""
    side = long_tailed(edges // 10, 10, 1.3, round(edges**0.5))
    return _with_blocks(side, side)


def _with_blocks(left: dict[int, int], right: dict[int, int]) -> la.BipartiteGraph:
    model = la.BipartiteBTER(left, _closure(left), right, _closure(right), calibrate=False)
    return model.generate(rng=1)


def _closure(nodes: dict[int, int]) -> dict[int, float]:
    return {degree: 0.2 / degree**0.5 * (degree < 50) for degree in nodes}
