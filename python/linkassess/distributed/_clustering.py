"""Wedge sampling over files: count the degrees, draw wedges, and check which of them close."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._arrays import Counts, starts_of
from linkassess._errors import InputError, check_count
from linkassess._files import Destination, as_path
from linkassess._log import logger
from linkassess._memory import afforded
from linkassess._reading.request import Column, Request
from linkassess._resources import Effort, RandomSource
from linkassess._tasks import Tasks, task_effort
from linkassess._triangles.precision import Precision
from linkassess._triangles.undirected import Bin, Clustering, SampledClustering, Weighting
from linkassess.distributed._pieces import Keys, Piece, pieces_of
from linkassess.distributed._shards import Gathering, Lookup, Shards, cut_into_shards, slots_of
from linkassess.distributed._workspace import workspace

if TYPE_CHECKING:
    from distributed import Client

DEFAULT_ERROR = 0.01
# An edge is spilled under both its ends, and then stands in two lists. The nodes come on top.
KEYS_AN_EDGE = 7
BYTES_A_TASK = 2**30
# The core draws wedges in units of about a thousand.
UNITS_A_WAVE = 4096


def clustering(
    path: Destination,
    *,
    client: Client | None = None,
    error: float | None = None,
    confidence: float = 0.999,
    n_wedges: int | None = None,
    rng: RandomSource = None,
    scratch: Destination | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | None = None,
    min_weight: float | None = None,
    sep: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
    workers: int | None = None,
    progress: bool | None = None,
) -> Clustering:
    """Estimate the clustering of an undirected graph too large to hold, overall and `by_bin`.

    Repeats, loops, directions and the order of the edges do not change the result. Only the nodes
    with an edge count.

    Parameters
    ----------
    path
        A list of edges in Parquet or delimited text, or a folder of such files.
    client
        A ``dask.distributed.Client``. Without one, this machine does the work.
    error, confidence, n_wedges, rng
        As for `linkassess.clustering`, but `error` is 0.01 by default.
    scratch
        A folder that the workers share, for a sorted copy of the graph while the call runs: 24
        bytes an edge and 16 a node, or up to twice that unless labels are integers below 2**32. By
        default, the folder that `path` is in.
    source, target, weight, min_weight, sep, header, encoding
        As for `read_graph`.
    workers
        The number of threads; with `client`, in each task, and by default one.
    progress
        Whether to show a bar. By default, only on a terminal or in a notebook.
    """
    error = DEFAULT_ERROR if error is None and n_wedges is None else error
    precision, effort = (
        Precision.of(error, n_wedges, confidence, rng),
        Effort(workers, progress, client),
    )
    assert precision is not None
    request = Request(
        "undirected",
        source=source,
        target=target,
        weight=weight,
        min_weight=min_weight,
        sep=sep,
        header=header,
        encoding=encoding,
    )
    edges = as_path(path).absolute()
    pieces = pieces_of(edges, request)
    n_edges = sum(piece.n_edges for piece in pieces)
    if client is None:
        each = min(BYTES_A_TASK, 100 * n_edges)
        effort = afforded(effort, "sorting a part of the edges", 0, each, "use a machine with more")

    needed = KEYS_AN_EDGE * sum(
        piece.n_edges * (4 if piece.has_small_keys else 8) for piece in pieces
    )
    parent = edges.resolve().parent if scratch is None else as_path(scratch).absolute()
    with workspace(parent, needed, "give another folder as scratch") as folder:
        tasks = Tasks(partial(Shards, folder, request, task_effort(effort)), effort)
        wedges = _ShardedWedges(tasks, pieces, effort)
        degrees, nodes = wedges.classes().T
        files = len({piece.path for piece in pieces})
        sizes = f"{nodes.sum():,} nodes, {degrees @ nodes // 2:,} undirected edges"
        logger.info(f"{path}: {files:,} file{'s' * (files > 1)}, {sizes}")
        return _ShardedClustering(wedges, precision)


class _ShardedWedges:
    def __init__(self, tasks: Tasks[Shards], pieces: list[Piece], effort: Effort) -> None:
        self._tasks, self._effort = tasks, effort
        spilled = [
            result for _, result in self._run("Reading", Shards.spill, list(enumerate(pieces)))
        ]
        spills = sorted(name for names, _ in spilled for name in names)
        self._shards = cut_into_shards(np.sum([entries for _, entries in spilled], axis=0))
        gatherings = [Gathering(slots, spills) for slots in self._shards]
        found = {
            job.slots: runs
            for job, runs in self._run("Counting degrees", Shards.gather, gatherings)
        }

        # A run is the nodes of one degree in one shard.
        by_shard = [found[slots] for slots in self._shards]
        degrees, nodes = map(np.concatenate, zip(*by_shard, strict=True))
        check_count("the number of nodes", int(nodes.sum()), least=0, most=_core.MAX_NODES)
        order = np.argsort(-degrees, kind="stable")
        self._run_shards = np.arange(len(by_shard)).repeat([len(n) for _, n in by_shard])[order]
        self._run_starts = starts_of(nodes[order])
        self._run_starts_in_shard = np.concatenate([starts_of(n) for _, n in by_shard])[order]
        classes = pd.Series(nodes).groupby(degrees).sum().reset_index()
        self._classes = np.ascontiguousarray(classes, np.int64)

    def classes(self) -> Counts:
        return self._classes

    def closed(self, bins: list[Bin], by: Weighting, key: int) -> Counts:
        lottery = _core.WedgeLottery(self._classes, bins, by, key)
        closed, bounds = np.zeros((len(bins), 3), np.int64), np.array(bins).reshape(-1, 3)[:, :2]
        for first in range(0, lottery.units(), UNITS_A_WAVE):
            drawn = lottery.draw(first, first + UNITS_A_WAVE)
            run = self._run_starts.searchsorted(drawn[:, 1], "right") - 1
            ranks = drawn[:, 1] - self._run_starts[run] + self._run_starts_in_shard[run]
            ends = self._ask(Shards.neighbors, self._run_shards[run], ranks, drawn[:, 2:])
            # Each end is asked of the other, which also gives both their degrees.
            nodes, others = ends.ravel(), ends[:, ::-1].ravel()
            shards = np.searchsorted(
                [slots.stop for slots in self._shards], slots_of(nodes), "right"
            )
            degrees = self._ask(Shards.degrees_if_linked, shards, nodes, others).reshape(-1, 2)
            is_closed = degrees[:, 0] > 0
            numbers, degrees = drawn[is_closed, 0], degrees[is_closed]
            is_inside = (bounds[numbers, :1] <= degrees) & (degrees <= bounds[numbers, 1:])
            np.add.at(closed, (numbers, is_inside.sum(axis=1)), 1)
        return closed

    def _ask(
        self,
        task: Callable[[Shards, Lookup], Any],
        shards: Counts,
        nodes: Counts | Keys,
        asked: Keys,
    ) -> Any:
        """Send each question to its shard, and put the answers back in order."""
        order = np.argsort(shards, kind="stable")
        rows = np.split(order, shards[order].searchsorted(np.arange(1, len(self._shards))))
        lookups = [
            Lookup(slots, nodes[at], asked[at])
            for slots, at in zip(self._shards, rows, strict=True)
            if len(at)
        ]
        found = {job.slots: answers for job, answers in self._run("Sampling", task, lookups)}
        in_shard_order = np.concatenate([found[job.slots] for job in lookups])
        answers = np.empty_like(in_shard_order)
        answers[order] = in_shard_order
        return answers

    def _run(
        self, step: str, task: Callable[[Shards, Any], Any], items: list[Any]
    ) -> Iterator[tuple[Any, Any]]:
        with self._effort.meter(step, "tasks", len(items)) as on_progress:
            for outcome in self._tasks.run(task, items):
                yield outcome
                on_progress(1)


class _ShardedClustering(SampledClustering):
    def __init__(self, wedges: _ShardedWedges, precision: Precision) -> None:
        super().__init__(wedges, precision)
        # The shards will be gone.
        _ = self.by_bin, self.average
        del self._sampler

    @property
    def by_degree(self) -> pd.DataFrame:
        raise InputError("a graph in files is sampled by_bin, and not for each degree")
