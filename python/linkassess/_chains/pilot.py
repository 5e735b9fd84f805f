"""How long a chain must run on the graph at hand.

Pilot chains start at the input and trace *sentinels*, statistics that are slow to forget it. The
thinning comes from their autocorrelation, and the burn-in from how long they drift.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from linkassess import _core
from linkassess._graph import SIDES, Graph
from linkassess._graph.base import Cost, LabelledGraph
from linkassess._resources import Effort

Method: TypeAlias = Literal["global", "hcb", "scb", "es"]
METHODS = get_args(Method)

# With one key for all pilots, a pace belongs to the graph and the method, and not to a seed.
PILOT_KEY = 0
PILOT_CHAINS = 4
# A short pilot's estimates are noisier, and the limits on their maxima make that a longer thinning.
SHORT_PILOT_ROUNDS = 64
LONG_PILOT_ROUNDS = 128
MOST_PILOT_ROUNDS = 32_768
ROUNDS_A_CALL = 512

# The autocorrelation that successive samples may keep: in the watched co-occurrences on average,
# in any one of them, and in any other sentinel. The last two allow for the estimates' noise.
TYPICAL_CORRELATION = 0.2
WORST_CORRELATION = 0.35
INDIRECT_CORRELATION = 0.55

# A sentinel has arrived when the chains' mean is within this many standard deviations of its
# plateau. What is left then cannot be seen, so the burn-in goes on for half as long again, which
# covers slow drift, and for some thinnings, each of which at least halves the rest.
ARRIVAL_DEVIATIONS = 1.0
ARRIVAL_MARGIN = 1.5
# Where moves are too rare to show a plateau, the longest wait for a first one sets the scale.
WAITS_TO_ARRIVE = 2
THINNINGS_AFTER_ARRIVAL = 4

# `assess` gains from correlated samples, but the users of `samples` take theirs as independent.
THINNINGS_A_SPACING = 4

# On a tiny graph, counts are too coarse to show a small bias, and rounds cost next to nothing. So
# a burn-in and a spacing handle at least this many edges.
LEAST_BURN_IN_EDGES = 4000
LEAST_SPACING_EDGES = 1000
MOST_FREE_ROUNDS = 200

# By chain, round and statistic.
Trace: TypeAlias = NDArray[np.float64]


class Pace(NamedTuple):
    """The rounds before a first sample, between those of `assess`, and between independent ones."""

    burn_in: int
    thinning: int
    spacing: int


# A pace follows from the graph and the method alone, so a loop of calls measures it once.
PACES: WeakKeyDictionary[LabelledGraph, dict[Method, Pace]] = WeakKeyDictionary()


class Pilot:
    """Chains on a graph that is numbered by falling degree, and their trace so far.

    The co-occurrences within the groups of `alike` are not kept, but given to `on_alike`.
    """

    def __init__(
        self,
        graph: _core.Graph,
        method: Method,
        sides: Sequence[str],
        effort: Effort,
        key: int = PILOT_KEY,
        alike: Sequence[Sequence[int]] = (),
        on_alike: Callable[[Trace], object] = len,
    ) -> None:
        self._graph, self._method, self._effort, self._on_alike = graph, method, effort, on_alike
        self._sides, resources = sides, effort.resources()
        self._core = _core.Pilot(graph, method, sides, alike, key, PILOT_CHAINS, resources)
        self.names = [name for name in self._core.names() if name[1] != "alike pair"]
        self._kinds = np.array([kind for _, kind in self.names])
        self.trace = self._sentinels_of(np.tile(self._core.origin(), (PILOT_CHAINS, 1, 1)))

    @property
    def kept(self) -> NDArray[np.float64]:
        """The input's edges that each chain has after each round."""
        return self.trace[..., self._kinds == "all kept edges"][..., 0]

    def run_to(self, rounds: int) -> None:
        parts, done = [self.trace], self.trace.shape[1] - 1
        steps = PILOT_CHAINS * rounds, PILOT_CHAINS * done
        with self._effort.bar("Measuring mixing", "rounds", *steps) as resources:
            for start in range(done, rounds, ROUNDS_A_CALL):
                more = min(ROUNDS_A_CALL, rounds - start)
                counts = self._core.extend(more, resources).reshape(PILOT_CHAINS, more, -1)
                parts.append(self._sentinels_of(counts))
        self.trace = np.concatenate(parts, axis=1)

    def pace(self, rounds: int) -> Pace:
        """Run for `rounds` rounds, and on until the trace is conclusive."""
        if self._graph.is_rigid():
            return Pace(0, 0, 0)
        left, right = self._graph.degrees()
        # Single steps can leave a few nodes standing still, which looks like a plateau. Global
        # rounds pair every node with its peers, so their plateau is the one to reach.
        goal = None if self._method == "global" else self._global_plateau(rounds)
        if self._method == "es":
            # A round of switches moves most edges, hubs' too, and takes several times as long.
            rounds //= 2
        else:
            rounds = max(rounds, min(4 * _hub_gap(left, right), MOST_PILOT_ROUNDS))
        is_cooccurrence = np.isin(self._kinds, ["hub pair", "close pairs"])
        # The core's swings are slow, but a tiny part of any pair's.
        is_local = self._kinds != "core edges"
        while True:
            self.run_to(rounds)
            # Other graphs have these degrees, so a chain that kept all edges has not found them.
            has_moved = self.kept < self.kept[0, 0]
            waits = np.where(has_moved.any(axis=1), has_moved.argmax(axis=1) - 1, rounds)
            arrival = _arrival(self.trace, plateau_of(self.trace) if goal is None else goal)
            arrival = max(arrival, WAITS_TO_ARRIVE * int(waits.max()))
            settled = self.trace[:, min(max(arrival, rounds // 8), rounds // 2) :]
            thinning = _thinning(settled[..., is_local], is_cooccurrence[is_local])
            thinning = max(thinning, int(waits.mean()))
            if arrival <= rounds // 3 and thinning <= rounds // 12:
                break
            if rounds >= MOST_PILOT_ROUNDS:
                message = f"the chain had not mixed after {rounds:,} rounds; results may be biased"
                message += "" if goal is None else ', so try method="global"'
                warnings.warn(message, RuntimeWarning, stacklevel=4)
                break
            rounds = min(rounds + rounds // 4 * 2, MOST_PILOT_ROUNDS)

        def at_least(needed: float, edges: int) -> int:
            return math.ceil(max(needed, min(edges / left.sum(), MOST_FREE_ROUNDS)))

        burn_in = ARRIVAL_MARGIN * arrival + THINNINGS_AFTER_ARRIVAL * thinning
        spacing = min(
            THINNINGS_A_SPACING * max(_thinning(settled, is_cooccurrence), thinning), burn_in
        )
        burn_in = at_least(burn_in, LEAST_BURN_IN_EDGES)
        # Even, so that a chain takes the sides in the pilots' order.
        return Pace(burn_in + burn_in % 2, thinning, at_least(spacing, LEAST_SPACING_EDGES))

    def _global_plateau(self, rounds: int) -> Trace:
        guide = Pilot(self._graph, "global", self._sides, self._effort)
        guide.pace(rounds)
        return plateau_of(guide.trace)

    def _sentinels_of(self, counts: NDArray[np.uint64]) -> Trace:
        self._on_alike(counts[..., len(self.names) :].astype(float))
        return counts[..., : len(self.names)].astype(float)


def chain_cost(graph: LabelledGraph, *, has_pilot: bool = True) -> Cost:
    """A pilot holds several chains at once, and so does each further worker one."""
    lists = 2 if graph._kind == "undirected" else 1
    return Cost(lists * (90 if has_pilot else 30), 90 if has_pilot else 50, lists * 16, 16)


def sides_of(graph: LabelledGraph) -> Sequence[str]:
    """The sides to watch for samples whose use is unknown."""
    return SIDES[:1] if isinstance(graph, Graph) else SIDES


def plateau_of(trace: Trace) -> Trace:
    return trace[:, trace.shape[1] // 2 :]


def _hub_gap(left: NDArray[np.int64], right: NDArray[np.int64]) -> int:
    """About how many rounds an edge between peerless hubs of both sides takes to come or go.

    Such an edge stands still in a short pilot, which would pass for having mixed. It goes when a
    hub deals it to a partner far smaller than itself, and comes when such a partner brings it.
    """
    rates = []
    for degrees in (left, right):
        distinct = np.unique(degrees[degrees > 0])
        rates.append((distinct[:-1] / distinct[1:]).min(initial=1))
    return int(1 / (sum(rates) + (left.max() + right.max()) / left.sum()))


def _arrival(trace: Trace, plateau: Trace) -> int:
    """The round by which every sentinel has first come near its level in `plateau`, or the last."""
    offsets = trace.mean(axis=0) - plateau.mean(axis=(0, 1))
    towards_start = offsets * np.sign(offsets[0])
    has_arrived = towards_start <= ARRIVAL_DEVIATIONS * plateau.std(axis=(0, 1))
    has_arrived[-1] = True
    return int(has_arrived.argmax(axis=0).max())


def _thinning(trace: Trace, is_cooccurrence: NDArray[np.bool_]) -> int:
    """The least lag at which the sentinels have forgotten enough. Both sides trade within it."""
    lag = 2
    while lag < trace.shape[1] // 2:
        correlations, varies = _autocorrelations(trace, lag)
        direct = correlations[is_cooccurrence & varies]
        if (
            direct.sum() <= TYPICAL_CORRELATION * len(direct)
            and direct.max(initial=0) <= WORST_CORRELATION
            and correlations.max() <= INDIRECT_CORRELATION
        ):
            break
        lag += max(1, lag // 8)
    return lag


def _autocorrelations(trace: Trace, lag: int) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each sentinel's correlation across `lag` rounds, and whether it varies at all.

    As between samples, the rounds end on the left side, as the trace does. The variance is
    that of all chains together, so chains that sit at different levels count as slow.
    """
    ends = np.arange(trace.shape[1] - 1, lag - 1, -2)
    before, after = trace[:, ends - lag], trace[:, ends]
    variance = np.concatenate([before, after]).var(axis=(0, 1))
    varies = variance > 0
    change = np.square(after - before).mean(axis=(0, 1))
    return np.where(varies, 1 - change / (2 * np.where(varies, variance, 1)), 0), varies
