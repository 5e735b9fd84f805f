"""Graphs for the tests."""

import json
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import linkassess as la

KINDS = {"bipartite": la.BipartiteGraph, "undirected": la.Graph, "directed": la.DiGraph}
METHODS = ["global", "hcb", "scb", "es"]
# Tiny graphs, with their realisations counted and their null found by enumeration.
EXACT = json.loads(Path(__file__).with_name("exact.json").read_text())


def from_pairs(edges, kind="bipartite"):
    return KINDS[kind].from_edges([a for a, _ in edges], [b for _, b in edges])


def edge_set(graph):
    return set(graph.edges().itertuples(index=False, name=None))


def skewed(n_left, n_right, draws, seed=0, kind="bipartite"):
    """Low-numbered nodes are hubs, on both sides."""
    ends = np.random.default_rng(seed).random((2, draws)) ** 2 * [[n_left], [n_right]]
    left, right = ends.astype(int)
    if kind != "bipartite":
        return KINDS[kind].from_edges(left, right, nodes=range(max(n_left, n_right)))
    return la.BipartiteGraph.from_edges(
        left, right, left_nodes=range(n_left), right_nodes=range(n_right)
    )


def two_hubs(m, k, d1, d2, overlap):
    """Left hubs 0 and 1, and left leaves that fill `m` right nodes up to degree `k`."""
    of_hubs = np.concatenate([np.arange(d1), np.arange(d1 - overlap, d1 - overlap + d2)])
    of_leaves = np.repeat(np.arange(m), k - np.bincount(of_hubs, minlength=m))
    left = np.concatenate([np.repeat([0, 1], [d1, d2]), 2 + np.arange(len(of_leaves))])
    return la.BipartiteGraph.from_edges(left, np.concatenate([of_hubs, of_leaves]))


def graphs(most_nodes, kinds=("bipartite",)):
    """From empty to complete, with isolated nodes."""
    side = st.integers(1, 8) | st.integers(1, most_nodes)
    draws = st.integers(0, 30) | st.integers(0, 3000)
    return st.builds(skewed, side, side, draws, st.integers(0), st.sampled_from(list(kinds)))


def read_as(kind, source, **options):
    if kind == "bipartite":
        return la.read_bipartite(source, **options)
    return la.read_graph(source, directed=kind == "directed", **options)


def ring(kind, labels):
    """The last label has no edge, and in a bipartite graph each stands on both sides."""
    spare = (
        {"left_nodes": labels, "right_nodes": labels} if kind == "bipartite" else {"nodes": labels}
    )
    return KINDS[kind].from_edges(labels[:-1], [*labels[1:-1], labels[0]], **spare)
