"""The graphs of the benchmarks, from the folder that LINKASSESS_DATA names."""

import json
import os
from pathlib import Path

import numpy as np

import linkassess as la


def data(name: str) -> Path:
    return Path(os.environ["LINKASSESS_DATA"], "bipartite", name)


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


GRAPHS = {
    "senate114": lambda: la.read_bipartite(data("senate114.csv"), layout="matrix"),
    "groceries": lambda: la.read_bipartite(data("groceries.csv"), layout="baskets"),
    "movielens-small": movielens_small,
    "MovieLens 1M degrees": lambda: with_degrees(
        **json.loads(data("movielens-1m-degrees.json").read_text())
    ),
    "retail": lambda: la.read_bipartite(data("retail.dat.gz"), layout="baskets"),
}
