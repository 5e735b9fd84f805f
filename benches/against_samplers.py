"""Time the four chains beside their peers in one run, and write the docs' tables.

Needs LINKASSESS_DATA, networkit, igraph, and an Rscript on the PATH with backbone and vegan.
"""

import copy
from collections import deque
from itertools import islice

import numpy as np

import linkassess as la
import peers
from inputs import GRAPHS, data, skewed, snap
from linkassess._chains.pilot import METHODS, PACES
from linkassess._graph import AnyGraph
from r_peers import R_VERSIONS, in_r
from report import duration, hardware, publish, seconds, table

MILLION = {
    "bipartite, dense": GRAPHS["MovieLens 1M degrees"],
    "bipartite, sparse": GRAPHS["retail"],
    "undirected, dense": lambda: skewed(la.Graph, 4000, 1_250_000),
    "undirected, sparse": lambda: snap("web-NotreDame", directed=False),
    "directed, dense": lambda: skewed(la.DiGraph, 4000, 1_150_000),
    "directed, sparse": lambda: snap("web-NotreDame", directed=True),
}
KINDS = {"bipartite": la.BipartiteGraph, "undirected": la.Graph, "directed": la.DiGraph}
LARGE_NODES, LARGE_EDGES = 3_000_000, 30_000_000
CHAINS = 16
DAVIS_SAMPLES, DAVIS_TRADES = 10_000, 80


def stream(graph: AnyGraph, count: int, **options: object) -> AnyGraph:
    """The last of `count` samples."""
    return deque(la.samples(graph, count, rng=1, progress=False, **options), maxlen=1)[0]


def assert_shuffled(graph: AnyGraph, sample: AnyGraph) -> None:
    before, after = graph.to_scipy(), sample.to_scipy()
    assert after.max() == 1
    assert all(np.array_equal(before.sum(axis), after.sum(axis)) for axis in (0, 1))
    assert la.perturbation(graph, sample) > 0.3


def peer_rounds(graph: AnyGraph, is_large: bool) -> dict[str, tuple[str, float]]:
    """For each of our methods that has one, the fastest peer and its seconds for a round."""
    trades, switches, repeats = (2, 0.25, 1) if is_large else (10, 1, 2)
    curveball, switching = peers.networkit_rounds(graph, trades, switches, repeats)
    switchers = [("NetworKit", switching), ("igraph", peers.igraph_round(graph, switches, repeats))]
    rounds = {"global": ("NetworKit", curveball), "es": min(switchers, key=lambda peer: peer[1])}
    if isinstance(graph, la.BipartiteGraph):
        fastball = in_r(graph, "backbone", "fastball", 5 * trades) / (5 * trades)
        rounds |= dict.fromkeys(["hcb", "scb"], ("fastball", fastball))
    return rounds


def rate_rows(name: str, graph: AnyGraph, *, is_large: bool) -> list[dict[str, str]]:
    rows, theirs = [], peer_rounds(graph, is_large)
    for method in METHODS:
        if is_large and method not in theirs:
            continue
        rounds = (40 if is_large else 400) // (4 if method == "es" or method not in theirs else 1)
        row = {"graph": name, "method": f"`{method}`", "peer": "none"}
        if method in theirs:
            peer, its_round = theirs[method]
            row["peer"] = f"{peer} {graph.n_edges / its_round / 1e6:,.1f}"
        runs = {"one thread": (1, 1), "one sample": (1, None), "two samples": (2, None)}
        for column, (count, workers) in runs.items():
            options = {"method": method, "rounds": rounds, "workers": workers}
            if is_large and column == "one sample" and method != "global":
                row[column] = ""
                continue
            time = seconds(lambda n=count, o=options: stream(graph, n, **o), 1 if is_large else 2)
            our_round = time / count / rounds
            row[column] = f"{graph.n_edges / our_round / 1e6:,.0f}"
            if method in theirs:
                row[column] += f" ({its_round / our_round:.3g}x)"
        assert_shuffled(graph, stream(graph, 1, method=method, rounds=4))
        rows.append(row)
    return rows


def default_row(name: str, graph: AnyGraph, method: str) -> dict[str, str]:
    fresh = copy.copy(graph)
    first, again = (seconds(lambda: stream(fresh, 1, method=method), 1) for _ in range(2))
    pace = PACES[fresh][method]
    # The first samples of a stream set its chains up, and the next ones show its steady rate.
    samples = la.samples(fresh, 2 * CHAINS, method=method, rounds=pace.spacing, progress=False)
    _, further = (seconds(lambda: deque(islice(samples, CHAINS), 0), 1) / CHAINS for _ in range(2))
    return {
        "graph": name,
        "method": f"`{method}`",
        "burn-in": f"{pace.burn_in:,}",
        "spacing": f"{pace.spacing:,}",
        "first call": duration(first),
        "later call": duration(again),
        "in a stream": duration(further),
    }


def davis_rows() -> list[dict[str, str]]:
    """Our rounds have 9 and 7 trades in turn. NetworKit pairs off all 32 nodes at once."""
    graph = la.read_bipartite(data("davis.csv"))
    converted = peers.to_networkit(graph)

    def in_networkit() -> None:
        sample = converted
        for _ in range(DAVIS_SAMPLES):
            sample = peers.global_curveball(sample, DAVIS_TRADES // 16).getGraph()

    def ours(**options: object) -> float:
        return seconds(lambda: stream(graph, DAVIS_SAMPLES, rounds=DAVIS_TRADES // 8, **options), 5)

    times = {
        "linkassess": ours(),
        "linkassess, one thread": ours(workers=1),
        "vegan's curveball": in_r(graph, "vegan", "vegan", DAVIS_SAMPLES, DAVIS_TRADES),
        "NetworKit": seconds(in_networkit, 3),
    }
    return [
        {"program": name, "time": duration(time), "ratio": f"{time / times['linkassess']:.1f}"}
        for name, time in times.items()
    ]


def main() -> None:
    publish("davis", table(davis_rows()))
    rates, defaults = [], []
    for name, load in MILLION.items():
        graph = load()
        # Peers run fewer rounds, so all start from a mixed graph, where a round's cost is steady.
        rates += rate_rows(name, stream(graph, 1, method="es", rounds=20), is_large=False)
        defaults += [default_row(name, graph, method) for method in METHODS]
    publish("rates", table(rates))
    publish("sampling", table(defaults))
    large = []
    for name, kind in KINDS.items():
        large += rate_rows(name, skewed(kind, LARGE_NODES, LARGE_EDGES), is_large=True)
    publish("large", table(large))
    versions = ", ".join(
        f"{name} {version}" for name, version in (peers.VERSIONS | R_VERSIONS).items()
    )
    publish("samplers", f"Measured on {hardware()}, beside {versions}.")


if __name__ == "__main__":
    main()
