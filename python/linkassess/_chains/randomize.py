"""Random graphs with the degrees of a given one."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from linkassess import _core
from linkassess._chains.pilot import (
    METHODS,
    PACES,
    SHORT_PILOT_ROUNDS,
    Method,
    Pilot,
    chain_cost,
    sides_of,
)
from linkassess._errors import InputTypeError, check_choice, check_count, check_type
from linkassess._graph import AnyGraph
from linkassess._graph.base import LabelledGraph
from linkassess._resources import Effort, RandomSource, key_from, seed_from

G = TypeVar("G", bound=LabelledGraph)

MAX_ROUNDS = 1_000_000_000
MAX_SAMPLES = 10**15


def randomize(
    graph: G,
    *,
    method: Method = "global",
    rounds: int | None = None,
    rng: RandomSource = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> G:
    """Draw a graph uniformly from all simple graphs with the same degree at every node.

    Parameters
    ----------
    graph
        A `BipartiteGraph`, `Graph` or `DiGraph`. The result has its type and its labels.
    method
        The chain: ``"global"`` (global curveball), ``"hcb"`` or ``"scb"`` (single curveball
        trades, on hashed or sorted lists) or ``"es"`` (edge switching). All give the same
        distribution, and the first usually soonest.
    rounds
        How long the chain runs. By default, as long as this graph needs; `mixing` shows why.
    rng
        A seed or a NumPy generator. One seed gives one result, for any `workers`.
    workers
        The number of threads. ``None`` or -1 uses all usable cores.
    progress
        Whether to show a bar. By default, only on a terminal or in a notebook.

    Examples
    --------
    >>> from linkassess import Graph
    >>> ring = Graph.from_edges(range(100), [*range(1, 100), 0])
    >>> shuffled = randomize(ring, rng=1)
    >>> shuffled.degrees().equals(ring.degrees())
    True
    >>> perturbation(ring, shuffled) > 0.9
    True
    """
    (sample,) = samples(
        graph, 1, method=method, rounds=rounds, rng=rng, workers=workers, progress=progress
    )
    return sample


def samples(
    graph: G,
    n_samples: int,
    *,
    method: Method = "global",
    rounds: int | None = None,
    rng: RandomSource = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Iterator[G]:
    """Stream `n_samples` random graphs with the degrees of `graph`, in constant memory.

    The options are those of `randomize`, whose result is the first sample here. Later samples go
    on from earlier ones, which is quicker than starting again. By default they lie far enough
    apart to be treated as independent; `rounds` sets that distance too.

    Examples
    --------
    How often are two nodes of a ring of 5 still joined? Each has 2 of 4 possible neighbours.

    >>> from linkassess import Graph
    >>> ring = Graph.from_edges(range(5), [1, 2, 3, 4, 0])
    >>> joined = [sample.to_scipy()[0, 1] for sample in samples(ring, 1000, rng=1)]
    >>> round(sum(joined) / 1000, 1).item()
    0.5
    """
    check_type("graph", graph, AnyGraph)
    check_choice("method", method, METHODS)
    n_samples = check_count("n_samples", n_samples, least=0, most=MAX_SAMPLES)
    if rounds is not None:
        rounds = check_count("rounds", rounds, least=0, most=MAX_ROUNDS)
    # Mistakes show here, and not at the first sample.
    key, effort = key_from(seed_from(rng)), Effort(workers, progress)
    effort = graph._afford("randomising", chain_cost(graph, has_pilot=rounds is None), effort)
    return _stream(graph, n_samples, method, rounds, key, effort) if n_samples else iter(())


def _stream(
    graph: G, n_samples: int, method: Method, rounds: int | None, key: int, effort: Effort
) -> Iterator[G]:
    numbered = graph._numbered(effort.resources())
    if rounds is None:
        paces = PACES.setdefault(graph, {})
        if method not in paces:
            pilot = Pilot(numbered.by_degree(effort.resources()), method, sides_of(graph), effort)
            paces[method] = pilot.pace(SHORT_PILOT_ROUNDS)
            del pilot
        # A rigid graph needs no rounds, but with none, its stuck cycles would not be turned.
        burn_in, spacing = max(paces[method].burn_in, 1), max(paces[method].spacing, 1)
    else:
        burn_in = spacing = rounds
    source = _core.Samples(numbered, method, key, burn_in, spacing, n_samples, effort.resources())
    del numbered

    unit, total = ("rounds", burn_in) if n_samples == 1 else ("graphs", n_samples)
    with effort.bar("Randomising", unit, total) as resources:
        while drawn := source.draw(resources):
            for sources, targets in drawn:
                yield graph._rewired(sources, targets)


def perturbation(graph: G, other: G) -> float:
    """The share of the edges of `graph` that `other` lacks. Nodes are matched by label.

    It levels off as a chain mixes, but often sooner, so it cannot prove that one has mixed.

    Examples
    --------
    >>> from linkassess import Graph
    >>> perturbation(Graph.from_edges([1, 2], [2, 3]), Graph.from_edges([2, 1], [1, 3]))
    0.5
    """
    check_type("graph", graph, AnyGraph)
    if getattr(other, "_kind", None) != graph._kind:
        kinds = f"a {type(graph).__name__} with a {type(other).__name__}"
        raise InputTypeError(
            f"perturbation needs two graphs of one kind, and cannot compare {kinds}"
        )
    # An unknown label's -1 becomes a number that no node has.
    sources, targets = (
        theirs.get_indexer(ours).astype(np.uint32)[ends]
        for ours, theirs, ends in zip(graph._labels, other._labels, graph._ends, strict=True)
    )
    return int(np.count_nonzero(~other._contains(sources, targets))) / max(graph.n_edges, 1)
