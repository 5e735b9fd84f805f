"""Time calls beside their peers on shapes that nothing was tuned to, and write the table.

Needs Linux, igraph and NetworKit. It takes a few minutes.
"""

import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import igraph
import networkit
import numpy as np

import linkassess as la
from peers import VERSIONS, global_curveball, to_igraph, to_networkit
from report import duration, hardware, publish, table

Job = Callable[[], object]
ROUNDS, WEDGES = 20, 100_000
# Beyond so many wedges, SciPy's product and the triad census would take minutes.
MOST_WEDGES = 10**8


def scattered(nodes: int, edges: int) -> np.ndarray:
    return np.random.default_rng(0).integers(nodes, size=(2, edges))


def with_hub(nodes: int) -> np.ndarray:
    spokes = np.arange(1, nodes, 2)
    return np.hstack([scattered(nodes, 2 * nodes), [np.zeros_like(spokes), spokes]])


def regular(nodes: int) -> np.ndarray:
    sources = np.arange(nodes).repeat(5)
    return np.array([sources, (sources + np.tile([1, 2, 3, 50, 51], nodes)) % nodes])


def staircase(nodes: int) -> np.ndarray:
    chances = np.outer(*[np.linspace(0, 1, nodes)] * 2)
    return np.array(np.nonzero(np.triu(np.random.default_rng(0).random(chances.shape) < chances)))


SHAPES = {
    "tiny": lambda: scattered(32, 100),
    "dense": lambda: scattered(600, 200_000),
    "very sparse": lambda: scattered(400_000, 300_000),
    "one giant hub": lambda: with_hub(100_000),
    "equal degrees": lambda: regular(60_000),
    "different degrees": lambda: staircase(1200),
}


def best(job: Job) -> float:
    first = timeit.timeit(job, number=1)
    return min([first, *timeit.repeat(job, number=1, repeat=min(int(0.3 / first), 50))])


def contests(ends: np.ndarray, path: Path) -> Iterator[tuple[str, Job, list[Job]]]:
    """Each call, ours, and its peers'. Every program has its graph in its own form."""
    nodes = int(ends.max()) + 1
    graph, arcs = (kind.from_edges(*ends, nodes=range(nodes)) for kind in (la.Graph, la.DiGraph))
    ours_again, in_igraph, in_networkit = graph._rewired, to_igraph(graph), to_networkit(graph)
    np.savetxt(path, ends.T, "%d")
    reader = networkit.graphio.EdgeListReader(" ", 0)
    yield (
        "`read_graph`",
        lambda: la.read_graph(path, header=False),
        [lambda: reader.read(str(path))],
    )
    yield (
        "`from_edges`",
        lambda: la.Graph.from_edges(*ends),
        [lambda: igraph.Graph(nodes, ends.T).simplify()],
    )
    yield (
        "`global`",
        lambda: la.randomize(graph, rounds=ROUNDS, rng=1),
        [lambda: global_curveball(in_networkit, ROUNDS).getGraph()],
    )
    yield (
        "`es`",
        lambda: la.randomize(graph, method="es", rounds=2, rng=1),
        [
            lambda: in_igraph.copy().rewire(2 * graph.n_edges),
            lambda: networkit.randomization.EdgeSwitching(in_networkit, 2, False).run(),
        ],
    )
    yield (
        "`clustering`",
        lambda: la.clustering(graph),
        [
            in_igraph.transitivity_undirected,
            lambda: networkit.centrality.LocalClusteringCoefficient(in_networkit, True).run(),
        ],
    )
    yield (
        "wedges",
        lambda: la.clustering(ours_again(*graph._ends), n_wedges=WEDGES, rng=1),
        [lambda: networkit.globals.ClusteringCoefficient.approxGlobal(in_networkit, WEDGES)],
    )
    degrees = graph.degrees().to_numpy()
    wanted = sorted(degrees.tolist(), reverse=True)
    yield (
        "`ChungLu`",
        lambda: la.ChungLu(degrees).generate(rng=1),
        [lambda: networkit.generators.ChungLuGenerator(wanted).generate()],
    )
    if degrees @ degrees < MOST_WEDGES:
        matrix, directed = graph.to_scipy().astype(np.float32), to_igraph(arcs)
        yield "`directed_triangles`", lambda: la.directed_triangles(arcs), [directed.triad_census]
        yield (
            "`similarity`",
            lambda: la.similarity(graph, "jaccard").top(100),
            [lambda: matrix @ matrix],
        )


if __name__ == "__main__":
    rows: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for shape, build in SHAPES.items():
            for call, ours, theirs in contests(build(), Path(folder, "edges.txt")):
                time, peer = best(ours), min(map(best, theirs))
                row = rows.setdefault(call, {"call": call} | dict.fromkeys(SHAPES, ""))
                row[shape] = f"{duration(time)} ({peer / time:,.{2 if peer < time else 1}f}x)"
    peers = " and ".join(map(" ".join, VERSIONS.items()))
    publish("shapes", f"{table(list(rows.values()))}\n\nMeasured on {hardware()}, beside {peers}.")
