"""Time calls and commands on every shape, beside their peers if any, and write the tables.

Needs Linux, igraph, NetworKit and R's backbone.
"""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import igraph
import networkit
import numpy as np

import linkassess as la
from cases import SHAPES, TEXT, Case, afresh
from peers import VERSIONS, best_by_jaccard, global_curveball, to_igraph, to_networkit
from r_peers import R_VERSIONS, run_backbone
from report import Job, best, duration, hardware, publish, table

ROUNDS, WEDGES, SAMPLES = 20, 100_000, 1000
# Beyond these, peers take minutes or more memory than there is.
MOST_WEDGES, MOST_MATRIX_CELLS = 4 * 10**8, 10**7

# A call's name, our job, and those of its peers.
Contest = tuple[str, Job, list[Job]]


def anew(write: Callable[[str], object], path: str) -> Job:
    """To replace a file, the system first writes the new one to the disk."""
    return lambda: (Path(path).unlink(missing_ok=True), write(path))


def files(case: Case) -> Iterator[Contest]:
    is_text, path, out = case.shape == TEXT, str(case.file), str(case.folder / "out.txt")
    reader = networkit.graphio.EdgeListReader(" ", 0, continuous=not is_text)
    read = igraph.Graph.Read_Ncol if is_text else igraph.Graph.Read_Edgelist
    yield (
        "`read_graph`",
        lambda: la.read_graph(path, header=False),
        [lambda: reader.read(path), lambda: read(path, directed=False).simplify()],
    )
    labelled = case.graph.to_igraph()
    labelled.vs["id"] = list(map(str, labelled.vs["name"]))
    write = partial(labelled.write_ncol, weights=None) if is_text else labelled.write_edgelist
    yield "`write`", anew(case.graph.write, out), [anew(write, out)]
    for name, ending, read_theirs, write_theirs in [
        ("GraphML", "graphml", igraph.Graph.Read_GraphML, labelled.write_graphml),
        ("Pajek", "net", igraph.Graph.Read_Pajek, labelled.write_pajek),
    ]:
        saved = str(case.folder / f"graph.{ending}")
        yield f"to {name}", anew(case.graph.write, saved), [anew(write_theirs, out)]
        case.graph.write(saved)
        yield f"from {name}", partial(la.read_graph, saved), [partial(read_theirs, saved)]
    pairs = case.edges.to_numpy()
    build = igraph.Graph.TupleList if is_text else lambda edges: igraph.Graph(edges=edges)
    yield (
        "`from_edges`",
        lambda: la.Graph.from_edges(*case.ends),
        [lambda: build(pairs).simplify()],
    )


def chains(case: Case) -> Iterator[Contest]:
    for name, graph in [("undirected", case.graph), ("bipartite", case.two_sided)]:
        theirs = to_networkit(graph)
        yield (
            f"`global`, {name}",
            partial(la.randomize, graph, rounds=ROUNDS, rng=1),
            [lambda theirs=theirs: global_curveball(theirs, ROUNDS).getGraph()],
        )
    yield (
        "`es`",
        lambda: la.randomize(case.graph, method="es", rounds=2, rng=1),
        [
            lambda: case.in_igraph.copy().rewire(2 * case.graph.n_edges),
            lambda: networkit.randomization.EdgeSwitching(case.in_networkit, 2, False).run(),
        ],
    )


def counts(case: Case) -> Iterator[Contest]:
    graph, theirs = case.graph, case.in_networkit
    yield (
        "`clustering`",
        lambda: la.clustering(graph),
        [
            case.in_igraph.transitivity_undirected,
            lambda: networkit.centrality.LocalClusteringCoefficient(theirs, True).run(),
        ],
    )
    yield (
        "sampled wedges",
        lambda: la.clustering(afresh(graph), n_wedges=WEDGES, rng=1),
        [lambda: networkit.globals.ClusteringCoefficient.approxGlobal(theirs, WEDGES)],
    )
    is_feasible = np.square(graph.degrees()).sum() < MOST_WEDGES
    census = [to_igraph(case.arcs).triad_census] * int(is_feasible)
    yield "`directed_triangles`", lambda: la.directed_triangles(case.arcs), census

    matrix = case.two_sided.to_scipy().astype(np.float32)
    is_feasible = np.square(case.two_sided.degrees("right")).sum() < MOST_WEDGES
    product = [lambda: best_by_jaccard(matrix, 100)] * int(is_feasible)
    yield "`similarity`", lambda: la.similarity(case.two_sided, "jaccard").top(100), product


def generators(case: Case) -> Iterator[Contest]:
    degrees = case.graph.degrees().to_numpy()
    falling = sorted(degrees.tolist(), reverse=True)
    yield (
        "`ChungLu`",
        lambda: la.ChungLu(degrees).generate(rng=1),
        [lambda: networkit.generators.ChungLuGenerator(falling).generate()],
    )


def without_peers(case: Case) -> Iterator[tuple[str, Job]]:
    result, saved = case.result, case.folder / "result.linkassess"
    best_pairs, model = result.top(100), la.BTER.fit(case.graph)
    truth = la.GroundTruth.from_pairs(best_pairs["source"], best_pairs["target"])
    look_alike = model.generate(rng=1)

    def first(query: Job) -> Job:
        def job() -> None:
            result._last_verdict = None
            result._null.forget_order()
            query()

        return job

    yield "`top`", first(lambda: result.top(100))
    yield "`neighbors`", first(result.neighbors)
    yield "`score`", first(lambda: result.score(best_pairs))
    yield "`backbone`", first(lambda: result.backbone(max_resamples=SAMPLES))
    yield "`evaluate`", first(lambda: la.evaluate({"z*": result}, truth))
    yield "`save` and `load`", lambda: (result.save(saved), la.load(saved))
    yield "`randomize`, with its pilot", lambda: la.randomize(afresh(case.two_sided), rng=1)
    yield "butterflies", lambda: la.clustering(case.two_sided)
    yield "`sample_triangles`", lambda: la.sample_triangles(afresh(case.graph), 1000, rng=1)
    yield "`BTER.fit`", lambda: la.BTER.fit(case.graph)
    yield "its `generate`", lambda: model.generate(rng=1)
    yield "`compare`", lambda: la.compare(case.graph, {"BTER": look_alike})
    yield "a copy of the edges", lambda: [ends.copy() for ends in case.two_sided._ends]


def commands(case: Case) -> Iterator[tuple[str, Job]]:
    def run(*arguments: object) -> Job:
        command = [sys.executable, *arguments]
        return partial(subprocess.run, command, check=True, capture_output=True)

    yield "Python, importing pandas", run("-c", "import pandas")
    for command in [
        "assess --bipartite --seed 1",
        "randomize --bipartite --seed 1",
        "clustering",
        "triangles",
        "generate bter --seed 1",
    ]:
        name = command.partition(" --")[0]
        yield f"`{name}`", run("-m", "linkassess", *command.split(), case.file, "--no-header")


def beside(time: float, peers: list[float]) -> str:
    if not peers:
        return duration(time)
    ratio = min(peers) / time
    return f"{duration(time)} ({ratio:,.{2 if ratio < 1 else 1 if ratio < 100 else 0}f}x)"


def timings(case: Case) -> Iterator[tuple[str, str, str]]:
    """Each with its table and its row."""
    graph = case.two_sided
    theirs = []
    if graph.n_left * max(graph.n_left, graph.n_right) < MOST_MATRIX_CELLS:
        trials = min(10**7 // graph.n_edges, SAMPLES)
        theirs.append(SAMPLES * run_backbone(graph, trials).seconds_per_trial)
    ours = best(lambda: la.assess(graph, n_resamples=SAMPLES, rng=1))
    yield "beside peers", "`assess`", beside(ours, theirs)
    for contests in (files, chains, counts, generators):
        for call, job, peers in contests(case):
            yield "beside peers", call, beside(best(job), list(map(best, peers)))
    for call, job in without_peers(case):
        yield "without peers", call, duration(best(job))
    for command, job in commands(case):
        yield "commands", command, duration(best(job))


def main() -> None:
    logging.getLogger("linkassess").setLevel(logging.ERROR)
    tables: dict[str, dict[str, dict[str, str]]] = {}
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            for section, call, cell in timings(Case(shape, Path(folder))):
                print(shape, call, cell, sep="\t", file=sys.stderr)
                tables.setdefault(section, {}).setdefault(call, {"call": call})[shape] = cell
    peers = ", ".join(map(" ".join, (VERSIONS | R_VERSIONS).items()))
    publish("shapes", f"Measured on {hardware()}, beside {peers}.")
    for section, rows in tables.items():
        publish(section, table(list(rows.values())))


if __name__ == "__main__":
    main()
