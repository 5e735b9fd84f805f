"""Link assessment from start to end: observe, measure the mixing, sample until settled."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from linkassess._chains.pilot import METHODS, Method, chain_cost
from linkassess._errors import check_choice, check_count
from linkassess._files import Destination
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._graph.base import SMALLER_GRAPH, Cost
from linkassess._links.checkpoint import Checkpoint
from linkassess._links.null import PooledNull
from linkassess._links.observed import Observation
from linkassess._links.pairs import PairSpace
from linkassess._links.result import Assessment, Diagnostics
from linkassess._links.run import Run
from linkassess._links.sampling import sampler_for
from linkassess._links.schedule import MAX_RESAMPLES, measure_schedule
from linkassess._links.stopping import COMPARED_AT
from linkassess._links.tally import BYTES_A_CELL, BYTES_A_POOL, Tally
from linkassess._memory import afforded, check_memory
from linkassess._resources import Effort, RandomSource, key_from, seed_from

if TYPE_CHECKING:
    from distributed import Client

# The pilot's chains, where hubs have bit rows.
MIXED_CHAINS = Cost(24, 90, 2, 16)
LEAST_CHAIN_BYTES, INDEX_BYTES_A_POOL = 8, 21


def assess(
    graph: BipartiteGraph | Graph,
    *,
    side: Side = "left",
    n_resamples: int | None = None,
    method: Method = "global",
    rng: RandomSource = None,
    checkpoint: Destination | None = None,
    client: Client | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Assessment:
    """Find the pairs of nodes that share more neighbours than their degrees explain.

    Each pair's co-occurrence is compared with its distribution over all graphs with the same
    degrees. How long the sampling chain runs is measured on `graph`.

    Parameters
    ----------
    graph
        A `BipartiteGraph`, or an undirected `Graph`.
    side
        The side of a bipartite graph whose pairs are assessed.
    n_resamples
        The number of random graphs. By default, sampling goes on until the best pairs have
        settled: at least 1,000 samples, and at most 10,000.
    method
        The chain, as in `randomize`. All give the same null model.
    rng
        A seed or a NumPy generator. One seed gives one result, for any `workers`.
    checkpoint
        A file that keeps the samples so far. The same call goes on from there, to the same result,
        and with ``rng=None`` takes its seed. The file of any other call is refused.
    client
        A ``dask.distributed.Client``, whose workers then draw the samples. The result is the same.
    workers
        The number of threads. ``None`` or -1 uses all usable cores. A task of `client` uses
        as many, but one for ``None``.
    progress
        Whether to show a bar. By default, only on a terminal or in a notebook.

    Examples
    --------
    >>> from linkassess import BipartiteGraph
    >>> items = ["gin", "tonic"] * 3 + ["tea", "jam", "tea", "egg", "jam", "egg"]
    >>> graph = BipartiteGraph.from_edges(items, [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6])
    >>> assess(graph, rng=1).top(1)[["source", "target", "observed", "rank"]]
      source target  observed  rank
    0    gin  tonic         3     1
    """
    check_choice("method", method, METHODS)
    if n_resamples is not None:
        n_resamples = check_count("n_resamples", n_resamples, least=1, most=MAX_RESAMPLES)
    seed, effort = seed_from(rng), Effort(workers, progress, client)
    space, keeper = PairSpace(graph, side, effort), None
    if checkpoint is not None:
        keeper = Checkpoint(checkpoint, space, method, n_resamples, None if rng is None else seed)

    observation, effort = _observed(space, method, effort)
    run = keeper.restore(observation) if keeper else None
    if run is None:
        schedule = measure_schedule(observation, method, key_from(seed), n_resamples, effort)
        run = Run(n_resamples, seed, schedule, Tally.empty(observation.core))
        if keeper:
            keeper.save(run)
    if not run.stopped:
        _finish(run, observation, keeper, effort)

    assert run.stopped
    pace = run.schedule.burn_in, run.schedule.thinning, run.schedule.batch
    diagnostics = Diagnostics(method, run.seed, run.drawn, *pace, run.stopped, run.agreement)
    return Assessment(PooledNull(observation, run.tally), run.schedule, diagnostics, effort)


def _observed(space: PairSpace, method: Method, effort: Effort) -> tuple[Observation, Effort]:
    """Each step is refused as soon as it is known to need more memory than there is."""
    graph = space.graph
    is_mixed = method == "global" and space.core.graph().is_mixed()
    pilot = MIXED_CHAINS if is_mixed else chain_cost(graph)
    graph._afford("assessing", pilot)
    degrees = space.core.n_degrees()
    job, pools = f"assessing nodes of {degrees:,} different degrees", degrees * (degrees + 1) // 2
    check_memory(job, (INDEX_BYTES_A_POOL + BYTES_A_POOL + BYTES_A_CELL) * pools, SMALLER_GRAPH)

    observation = Observation(space, effort)
    # The stopping rule, and a backbone, hold two tallies.
    tallies = 2 * (BYTES_A_POOL * pools + BYTES_A_CELL * observation.n_cells)
    is_shared = is_mixed and space.core.graph().shares_chains()
    chain = (pilot.worker_edge + LEAST_CHAIN_BYTES * (not is_shared)) * graph.n_edges
    effort = afforded(
        effort, job, tallies + LEAST_CHAIN_BYTES * graph.n_edges, chain, SMALLER_GRAPH
    )
    return observation, graph._afford("assessing", pilot, effort)


def _finish(run: Run, observation: Observation, keeper: Checkpoint | None, effort: Effort) -> None:
    sampler = sampler_for(observation, run.schedule, effort)
    while not run.stopped:
        goal = run.goal()
        bar_end = run.n_resamples or max(goal, COMPARED_AT[0])
        with effort.meter("Sampling", "graphs", bar_end, run.drawn) as on_progress:
            while run.drawn < goal:
                stop, started = goal, time.monotonic()
                if keeper:
                    batches = keeper.stride(sampler.batches_at_once())
                    stop = min(goal, run.drawn + batches * run.schedule.batch)
                sampler.add(range(run.drawn, stop), run.open_tally(observation), on_progress)
                run.advance(stop, observation)
                if keeper:
                    keeper.offer(run, time.monotonic() - started)
