"""Time exact and sampled triangles beside igraph and NetworKit, and write the tables.

Needs Linux, LINKASSESS_DATA, igraph, NetworKit and 12 GiB. It takes twenty minutes.
"""

import copy
from functools import partial

import networkit
import numpy as np

import linkassess as la
from inputs import SNAP, skewed, snap
from linkassess._graph import AnyGraph
from peers import VERSIONS, to_igraph, to_networkit
from report import duration, hardware, publish, seconds, table

WEDGES, FEW_WEDGES = 1_000_000, 32_000
KEPT_SHARES, RUNS = (0.01, 0.03, 0.1), 20
GRAPHS = {name: partial(snap, name) for name in SNAP} | {
    "skewed": lambda directed=False: skewed(
        la.DiGraph if directed else la.Graph, 500_000, 5_000_000
    )
}


def repeats_for(graph: AnyGraph) -> int:
    return 20 if graph.n_edges < 2e6 else 3 if graph.n_edges < 2e7 else 1


def enumeration(graph: la.Graph) -> dict[str, float]:
    """The seconds of each peer, and then our own. The answers are checked outside the timing."""
    found, times, repeats = [], {}, repeats_for(graph)
    converted = to_igraph(graph)
    times["igraph"] = seconds(lambda: found.append(converted.transitivity_undirected()), repeats)
    converted = to_networkit(graph)
    local = networkit.centrality.LocalClusteringCoefficient
    times["NetworKit"] = seconds(lambda: local(converted, True).run(), repeats)
    times["linkassess"] = seconds(lambda: found.append(la.clustering(graph).transitivity), repeats)
    assert np.allclose(found, found[0])
    return times


def exact_row(name: str, graph: la.Graph, times: dict[str, float]) -> dict[str, str]:
    ratio = min(times["igraph"], times["NetworKit"]) / times["linkassess"]
    row = {"graph": name, "edges": f"{graph.n_edges:,}"}
    return (
        row
        | {program: duration(time) for program, time in times.items()}
        | {"ratio": f"{ratio:.1f}"}
    )


def sampled_row(name: str, graph: la.Graph) -> dict[str, str]:
    # With as many draws as wedges, ours would not be a sample.
    draws = min(WEDGES, la.clustering(graph, n_wedges=1).wedges // 2)
    converted, approximate = (
        to_networkit(graph),
        networkit.globals.ClusteringCoefficient.approxGlobal,
    )
    theirs = seconds(lambda: approximate(converted, draws), 5)
    first = seconds(lambda: la.clustering(copy.copy(graph), n_wedges=draws), 5)
    later = seconds(lambda: la.clustering(graph, n_wedges=draws), 5)
    times = {"NetworKit": theirs, "first call": first, "later calls": later}
    rates = {heading: f"{draws / time / 1e6:.1f}" for heading, time in times.items()}
    return {
        "graph": name,
        "wedges": f"{draws:,}",
        **rates,
        "ratios": f"{theirs / first:.1f}, {theirs / later:.1f}",
    }


def directed_row(name: str, graph: la.DiGraph) -> dict[str, str]:
    converted, found = to_igraph(graph), []
    theirs = seconds(
        lambda: found.append(converted.triad_census()), 5 if graph.n_edges < 1e5 else 1
    )
    ours = seconds(lambda: la.directed_triangles(graph).triangles, repeats_for(graph))
    summary = la.directed_triangles(graph).summary()
    assert summary["triangles"].tolist() == [found[0][code] for code in summary["triad"]]
    times = {"igraph": duration(theirs), "linkassess": duration(ours)}
    return {"graph": name, "arcs": f"{graph.n_edges:,}", **times, "ratio": f"{theirs / ours:,.0f}"}


def doulion(graph: la.Graph, kept: float, seed: int) -> float:
    """Keep each edge with a chance, count the triangles that are left, and scale them up."""
    gaps = np.random.default_rng(seed).geometric(kept, int(1.1 * kept * graph.n_edges))
    chosen = np.cumsum(gaps) - 1
    chosen = chosen[chosen < graph.n_edges]
    return (
        la.clustering(graph._rewired(*(ends[chosen] for ends in graph._ends))).triangles / kept**3
    )


def estimate_rows(graph: la.Graph, enumerating: float) -> list[dict[str, str]]:
    exact, rows = la.clustering(graph).triangles, []

    def add(name: str, estimate: object) -> None:
        found = []
        time = seconds(lambda: found.append(estimate(len(found))), RUNS)
        error = np.sqrt(np.mean((np.divide(found, exact) - 1) ** 2))
        speed = f"{enumerating / time:,.0f}"
        rows.append(
            {
                "estimate": name,
                "time": duration(time),
                "error": f"{error:.2%}",
                "times as fast": speed,
            }
        )

    def sampled(fresh: bool, draws: int, seed: int) -> float:
        return la.clustering(
            copy.copy(graph) if fresh else graph, n_wedges=draws, rng=seed
        ).triangles

    add(f"{FEW_WEDGES:,} wedges, first call", partial(sampled, True, FEW_WEDGES))
    for draws in (FEW_WEDGES, WEDGES):
        add(f"{draws:,} wedges, with the index", partial(sampled, False, draws))
    for kept in KEPT_SHARES:
        add(f"Doulion, {kept:.0%} of the edges", partial(doulion, graph, kept))
    return rows


if __name__ == "__main__":
    graphs = {name: load() for name, load in GRAPHS.items()}
    graphs["Kronecker 19"] = la.Kronecker(19).generate(rng=1)
    publish("wedges", table([sampled_row(*item) for item in graphs.items()]))
    publish(
        "triads", table([directed_row(name, load(directed=True)) for name, load in GRAPHS.items()])
    )
    graphs["Kronecker 22"] = large = la.Kronecker(22).generate(rng=1)
    times = {name: enumeration(graph) for name, graph in graphs.items()}
    publish(
        "exact triangles", table([exact_row(name, graphs[name], times[name]) for name in graphs])
    )
    peer = min(times["Kronecker 22"][program] for program in VERSIONS)
    publish("estimates", table(estimate_rows(large, peer)))
    versions = " and ".join(f"{program} {version}" for program, version in VERSIONS.items())
    publish("triangles", f"Measured on {hardware()}, beside {versions}.")
