"""Time the largest jobs, on one machine and on a cluster, and write the tables of docs/scaling.md.

Needs Linux, Dask, 12 GiB of memory and 45 GB of disk. All parts take an hour; name some to run
only those.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow.parquet as pq
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import linkassess as la
from inputs import GRAPHS, ratings, wide
from linkassess._chains.pilot import Pilot
from linkassess._graph.base import edge_keys
from linkassess._links import assess
from linkassess._links.observed import Observation
from linkassess._links.pairs import PairSpace
from linkassess._links.sampling import LocalSampler
from linkassess._links.schedule import Schedule
from linkassess._links.tally import Tally
from linkassess._resources import Effort, unwatched
from report import alone, duration, hardware, memory, publish, seconds, table

PAGE = "scaling.md"
SMALL = "MovieLens 1M degrees"
TRANSITIVITY = 0.15


def gib(size: float) -> str:
    return f"{size / 2**30:.2f} GiB"


def step(job: Callable[[], object]) -> tuple[object, float, int]:
    """Its result, its time, and the most that the whole process held meanwhile."""
    Path("/proc/self/clear_refs").write_text("5")
    started = time.perf_counter()
    return job(), time.perf_counter() - started, memory("VmHWM")


def assessed(graph: la.BipartiteGraph) -> tuple[la.Assessment, float, int, float]:
    """The last is the time of a sample: all but set-up and pilots, over the samples."""
    finish, times = assess._finish, []
    with mock.patch.object(
        assess, "_finish", lambda *job: times.append(seconds(lambda: finish(*job), 1))
    ):
        result, whole, peak = step(lambda: la.assess(graph, rng=1))
    return result, whole, peak, times[0] / result.diagnostics.samples


def default_job(name: str) -> tuple[dict[str, str], dict[str, str], float]:
    graph = GRAPHS[SMALL]() if name == SMALL else ratings()
    result, whole, peak, sample = assessed(graph)
    run = result.diagnostics
    row = {
        "graph": name,
        "size": f"{graph.n_left:,} x {graph.n_right:,}",
        "edges": f"{graph.n_edges:,}",
        "samples": f"{run.samples:,}",
        "burn-in": str(run.burn_in),
        "thinning": str(run.thinning),
        "time": duration(whole),
        "a sample": duration(sample),
        "peak": gib(peak),
    }
    # With a lax level, a few more samples could decide pairs, so the backbone draws them.
    lax = {"correction": "none", "alpha": 0.99 / run.samples, "max_resamples": run.samples + 20}
    queries = {
        "`top(100)`": lambda: result.top(100),
        "`neighbors(k=10)`": result.neighbors,
        "`backbone`": lambda: result.backbone(max_resamples=run.samples),
        "with 20 more samples": lambda: result.backbone(**lax),
    }
    costs = {"graph": name}
    for query, job in queries.items():
        rows, spent, peak = step(lambda job=job: len(job()))
        costs[query] = f"{rows:,} rows, {duration(spent)}, {gib(peak)}"
    return row, costs, sample


def assessments() -> None:
    # The small graph counts with its better run, in case the machine's speed changes.
    before, large, after = (alone(default_job, name) for name in (SMALL, "Netflix's shape", SMALL))
    rows, costs, samples = zip(min(before, after, key=lambda job: job[2]), large, strict=True)
    ratio = f"A sample of the large graph costs {samples[1] / samples[0]:.0f} times as much."
    publish("ratings", f"{table(rows)}\n\n{ratio}\n\n{table(costs)}", PAGE)


def wide_row() -> dict[str, str]:
    graph = wide(10**7)
    result, whole, peak, _ = assessed(graph)
    _, spent, after = step(lambda: result.top(100))
    return {
        "graph": f"{graph.n_left:,} x {graph.n_right:,}",
        "edges": f"{graph.n_edges:,}",
        "samples": f"{result.diagnostics.samples:,}",
        "burn-in": str(result.diagnostics.burn_in),
        "thinning": str(result.diagnostics.thinning),
        "time": duration(whole + spent),
        "peak": gib(max(peak, after)),
    }


def wide_assessment() -> None:
    publish("wide", table([alone(wide_row)]), PAGE)


def growth_row(edges: int) -> dict[str, str]:
    graph, effort = wide(edges), Effort()
    space, ordering, first = step(lambda: PairSpace(graph, "left", Effort()))
    observation, observing, second = step(lambda: Observation(space, effort))
    rounds = max(2, 10**8 // edges // 2)
    _, _, third = step(lambda: Pilot(space.core.graph(), "global", ["left"], effort).run_to(2))
    tally, schedule = Tally.empty(observation.core), Schedule("global", 1, 3, 3, 1)

    def sampling(batch: int) -> float:
        sampler = LocalSampler(observation.core, replace(schedule, batch=batch), effort)
        samples = range(batch * sampler.batches_at_once())
        return seconds(lambda: sampler.add(samples, tally, unwatched), 1) * batch / len(samples)

    sample, _, fourth = step(lambda: (sampling(1 + 2 * rounds) - sampling(1)) / (2 * rounds))
    peak, wedges = max(first, second, third, fourth), (graph.degrees("right") ** 2).sum() / 2
    return {
        "edges": f"{graph.n_edges:,}",
        "ordering, an edge": f"{ordering / edges * 1e9:.0f} ns",
        "observing, a wedge": f"{observing / wedges * 1e9:.1f} ns",
        "a sample": duration(sample),
        "a sample, an edge": f"{sample / edges * 1e9:.0f} ns",
        "peak": gib(peak),
        "peak, an edge": f"{peak / edges:.0f} B",
    }


def growth() -> None:
    publish("growth", table([alone(growth_row, 10**power) for power in (6, 7, 8)]), PAGE)


def bter(edges: float) -> la.BTER:
    return la.BTER.ideal(
        n_nodes=int(edges / 8), mean_degree=16, max_degree=10_000, transitivity=TRANSITIVITY
    )


def cluster() -> LocalCluster:
    return LocalCluster(2, threads_per_worker=1, memory_limit="4GiB", dashboard_address=None)


def in_memory_rate() -> float:
    model = bter(1e8)
    return model.generate(rng=1).n_edges / seconds(lambda: model.generate(rng=1), 3)


def streamed(folder: Path) -> tuple[la.distributed.Parts, float, int]:
    model = bter(1.2e9)
    return step(lambda: la.distributed.generate(model, folder, rng=1))


def distinct_edges(folder: Path) -> int:
    """By NumPy's sort, a range of sources at a time."""
    distinct, cuts = 0, [0, *(2**20 * np.array([10, 20, 32, 48, 70])), 2**31 - 1]
    for low, high in pairwise(cuts):
        parts = []
        for part in folder.iterdir():
            sources, targets = (
                end.to_numpy().view(np.uint32) for end in pq.read_table(part).columns
            )
            rows = slice(*sources.searchsorted([low, high]))
            assert (sources[rows] < targets[rows]).all()
            parts.append(edge_keys(sources[rows], targets[rows]))
        keys = np.concatenate(parts)
        del parts
        keys.sort()
        distinct += len(keys) - np.count_nonzero(keys[1:] == keys[:-1])
    return distinct


def billions() -> None:
    rate = alone(in_memory_rate)
    with tempfile.TemporaryDirectory() as folder:
        parts, spent, peak = alone(streamed, Path(folder, "edges"))
        size = sum(part.stat().st_size for part in parts.path.iterdir())
        with cluster() as workers, Client(workers) as client:
            result, sampling, ours = step(
                lambda: la.distributed.clustering(parts, client=client, rng=1)
            )
            theirs = max(
                client.run(lambda: Path("/proc/self/status").read_text()).values(), key=_peak_in
            )
        assert alone(distinct_edges, parts.path) == parts.n_edges
    rows = [
        {
            "job": "`generate`, without a cluster",
            "time": duration(spent),
            "peak": gib(peak),
            "result": f"{parts.n_edges:,} edges in {parts.n_parts} parts, {size / 1e9:.1f} GB",
        },
        {
            "job": "`clustering`, two one-core workers",
            "time": duration(sampling),
            "peak": f"{gib(_peak_in(theirs))} a worker, {gib(ours)} here",
            "result": f"transitivity {result.transitivity:.4f}, for a target of {TRANSITIVITY}",
        },
    ]
    wanted = bter(1.2e9).by_degree
    wedges = wanted["nodes"] * wanted.index * (wanted.index - 1)
    bins = 2 ** np.floor(np.log2(wanted.index))
    targets = (wedges * wanted["clustering"]).groupby(bins).sum() / wedges.groupby(bins).sum()
    misses = (result.by_bin["clustering"] - targets).abs()
    streaming = parts.n_edges / spent
    text = (
        f"That is {streaming / 1e6:.0f} million edges a second. In memory, 100 million edges come "
        f"at {rate / 1e6:.0f} million a second,\nso files reach {streaming / rate:.0%} of that. "
        f"No bin's clustering is more than {misses.max():.3f} from the model's target."
    )
    publish("billions", f"{table(rows)}\n\n{text}", PAGE)


def _peak_in(status: str) -> int:
    return memory("VmHWM", status)


def efficiency() -> None:
    graph, model, rows = GRAPHS[SMALL](), bter(3e8), []
    with tempfile.TemporaryDirectory() as folder, cluster() as workers, Client(workers) as client:
        parts = la.distributed.generate(model, Path(folder, "edges"), rng=1)
        jobs = {
            "`assess`, 10,000 samples": lambda where: la.assess(
                graph, n_resamples=10_000, rng=1, client=where
            ).top(1000),
            "`clustering`, 300 million edges": lambda where: (
                la.distributed.clustering(parts, rng=1, client=where).by_bin
            ),
        }
        for name, job in jobs.items():
            (here, local, _), (there, remote, _) = (
                step(lambda job=job, w=w: job(w)) for w in (None, client)
            )
            assert_frame_equal(here, there, check_exact=True)
            speed = f"{local / remote:.0%}"
            rows.append(
                {
                    "job": name,
                    "two threads": duration(local),
                    "two workers": duration(remote),
                    "speed": speed,
                }
            )
    publish("efficiency", table(rows), PAGE)


PARTS = {
    part.__name__: part for part in (assessments, wide_assessment, growth, billions, efficiency)
}

if __name__ == "__main__":
    publish("setting", f"Measured on {hardware()}.", PAGE)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
