"""Time calls on one core and on two, and with each instruction set, and write the table.

Needs Linux, two cores or more, and LINKASSESS_DATA.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import linkassess as la
from cases import afresh
from inputs import GRAPHS, skewed, snap
from linkassess import _core
from report import duration, hardware, publish, seconds, table

# The settings take turns, so that a slow spell of the machine meets them all.
TURNS = 4


def calls() -> Iterator[tuple[str, Callable[..., object]]]:
    """Each takes `workers`."""
    graphs = {name: GRAPHS[name]() for name in ("senate114", "MovieLens 1M degrees", "retail")}
    for (name, graph), samples in zip(graphs.items(), (10_000, 400, 100), strict=True):
        yield f"`assess`, {name}", partial(la.assess, graph, n_resamples=samples, rng=1)
    yield "`assess`, ca-HepTh", partial(la.assess, snap("ca-HepTh"), n_resamples=1000, rng=1)

    def streamed(graph: la.BipartiteGraph, method: str, rounds: int, workers: int) -> None:
        list(la.samples(graph, 8, method=method, rounds=rounds, rng=1, workers=workers))

    _, dense, sparse = graphs.values()
    yield "`samples`, MovieLens 1M degrees", partial(streamed, dense, "global", 100)
    for method, rounds in [("global", 25), ("hcb", 25), ("scb", 25), ("es", 5)]:
        yield f"`samples` by `{method}`, retail", partial(streamed, sparse, method, rounds)
    for name, graph in [("MovieLens 1M degrees", dense), ("retail", sparse)]:
        yield (
            f"`similarity` and `neighbors`, {name}",
            lambda workers, of=graph: la.similarity(of, "jaccard", workers=workers).neighbors(),
        )
    large, arcs = (skewed(kind, 500_000, 5_000_000) for kind in (la.Graph, la.DiGraph))
    yield "`clustering`, skewed", partial(la.clustering, large)
    yield (
        "10 million wedges, skewed",
        lambda workers: la.clustering(afresh(large), n_wedges=10**7, rng=1, workers=workers),
    )
    yield "`directed_triangles`, skewed", partial(la.directed_triangles, arcs)
    yield "butterflies, retail", partial(la.clustering, sparse)
    yield "`generate`, BTER of skewed", partial(la.BTER.fit(large).generate, rng=1)
    yield "`generate`, Kronecker 19", partial(la.Kronecker(19).generate, rng=1)


def twice_at_once(call: Callable[..., object]) -> None:
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: call(workers=1), range(2)))


def row(name: str, call: Callable[..., object]) -> dict[str, str]:
    fastest, *others = _core.instruction_sets()
    usual, alone, twice = (
        partial(call, workers=2),
        partial(call, workers=1),
        partial(twice_at_once, call),
    )
    settings = [(job, fastest) for job in (usual, alone, twice)] + [
        (usual, other) for other in others
    ]
    times = dict.fromkeys(settings, float("inf"))
    for job, instruction_set in settings * TURNS:
        os.environ["LINKASSESS_SIMD"] = instruction_set
        times[job, instruction_set] = min(times[job, instruction_set], seconds(job, 1))
    on_two, on_one, for_two, *slower = times.values()
    ratios = {"one core": on_one / on_two, "its limit": 2 * on_one / for_two}
    ratios |= {other: time / on_two for other, time in zip(others, slower, strict=True)}
    return {"call": name, "time": duration(on_two)} | {k: f"{v:.2f}" for k, v in ratios.items()}


if __name__ == "__main__":
    rows = [row(name, call) for name, call in calls()]
    publish("processors", f"{table(rows)}\n\nMeasured on {hardware()}.")
