"""Link assessment from start to end: observe, measure the mixing, sample until settled."""

from linkassess import _stopping
from linkassess._assessment import Assessment, Diagnostics, StopReason
from linkassess._errors import check_choice, check_count
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._null import PooledNull, Tally
from linkassess._observed import Observation
from linkassess._pairs import PairSpace
from linkassess._pilot import METHODS, Method, chain_cost
from linkassess._resources import Effort, RandomSource, key_from, seed_from
from linkassess._schedule import MAX_RESAMPLES, Schedule, measure_schedule


def assess(
    graph: BipartiteGraph | Graph,
    *,
    side: Side = "left",
    n_resamples: int | None = None,
    method: Method = "global",
    rng: RandomSource = None,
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
    workers
        The number of threads. ``None`` or -1 uses all usable cores.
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
    seed, effort = seed_from(rng), Effort(workers, progress)

    space = PairSpace(graph, side)
    effort = graph._afford("assessing", chain_cost(graph), effort)
    observation = Observation(space, effort)
    schedule = measure_schedule(observation, method, key_from(seed), n_resamples, effort)
    sampler = _Sampler(observation, schedule, effort)
    if n_resamples is None:
        tally, stopped, agreement = sampler.draw_until_settled()
    else:
        tally, stopped, agreement = sampler.draw(n_resamples), "n_resamples", None
    pace = schedule.burn_in, schedule.thinning, schedule.batch
    diagnostics = Diagnostics(method, seed, sampler.drawn, *pace, stopped, agreement)
    return Assessment(PooledNull(observation, tally), schedule, diagnostics, effort)


class _Sampler:
    def __init__(self, observation: Observation, schedule: Schedule, effort: Effort) -> None:
        self.observation, self.schedule, self.effort = observation, schedule, effort
        self.drawn = 0

    def draw(self, stop: int, *, bar_end: int | None = None) -> Tally:
        """The tally of the samples from those drawn so far up to `stop`."""
        start, self.drawn = self.drawn, stop
        with self.effort.bar("Sampling", "graphs", bar_end or stop, done=start) as resources:
            return Tally(*self.observation.core.tally(self.schedule, start, stop, resources))

    def draw_until_settled(self) -> tuple[Tally, StopReason, float]:
        tally = self.draw(_stopping.CHECKPOINTS[0] // 2, bar_end=_stopping.CHECKPOINTS[0])
        for checkpoint in _stopping.CHECKPOINTS:
            agreement = self._add_second_half(tally, checkpoint)
            if agreement >= _stopping.SETTLED_AGREEMENT:
                return tally, "settled", agreement
        tally.absorb(self.draw(_stopping.MOST_SAMPLES))
        return tally, "limit", agreement

    def _add_second_half(self, tally: Tally, stop: int) -> float:
        halves = [PooledNull(self.observation, half) for half in (tally, self.draw(stop))]
        agreement = _stopping.agreement(*halves)
        tally.absorb(halves[1].tally)
        return agreement
