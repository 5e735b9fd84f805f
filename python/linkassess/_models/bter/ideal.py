"""Degrees and clustering from a few numbers."""

from collections.abc import Callable

import numpy as np

from linkassess import _core
from linkassess._arrays import Counts, Floats, share, whole_numbers
from linkassess._errors import InputError, check_choice, check_count, check_real
from linkassess._models.bter.calibration import calibrated
from linkassess._models.degrees import Profile, check_fit

MAX_DEGREE = 1_000_000
# Above this, degrees are weighed on a logarithmic grid while a distribution is sought.
EXACT_DEGREES = 1000
BISECTIONS, CORRECTIONS = 50, 8
# Of the transitivity and the mean degree: good enough to stop, and bad enough to refuse.
CLOSE, FAR = 0.01, 0.04


def ideal_profile(
    n_nodes: int,
    mean_degree: float,
    max_degree: int,
    max_clustering: float,
    transitivity: float,
    distribution: str,
) -> Profile:
    n_nodes = check_count("n_nodes", n_nodes, least=2, most=_core.MAX_NODES)
    max_degree = check_count("max_degree", max_degree, least=1, most=MAX_DEGREE)
    check_fit(np.array([max_degree]), n_nodes - 1, "a max_degree")
    mean_degree = check_real("mean_degree", mean_degree, least=1, most=max_degree)
    max_clustering = check_real("max_clustering", max_clustering, least=0, most=1)
    transitivity = check_real("transitivity", transitivity, least=0, most=1)
    check_choice("distribution", distribution, ("lognormal", "powerlaw"))
    if transitivity > max_clustering:
        raise InputError(
            f"a transitivity of {transitivity:g} needs a max_clustering at least as high"
        )

    counts = _degree_counts(n_nodes, mean_degree, max_degree, distribution == "powerlaw")
    degrees, nodes = np.flatnonzero(counts) + 1, counts[counts > 0]
    if abs((mean := degrees @ nodes / n_nodes) / mean_degree - 1) > FAR:
        raise InputError(
            f"degrees that get rarer from 1 to {max_degree:,} give a mean of {mean:.3g}, "
            f"not {mean_degree:g}; change max_degree"
        )

    # The hubs get some clustering whatever they want, so the curve aims off by as much.
    aim, best, least_gap, reached = transitivity, None, max(FAR * transitivity, 1e-4), []
    for _ in range(CORRECTIONS):
        profile = Profile(degrees, nodes, _falling_clustering(degrees, nodes, max_clustering, aim))
        solution = calibrated(profile)
        reached.append(solution.transitivity)
        if not solution.has_blocks and solution.shortfall():
            # It has given up the low degrees' clustering.
            break
        if solution.edges < (1 - FAR) * mean_degree * n_nodes / 2:
            raise InputError(
                "the hubs cannot find enough neighbours for this mean; lower max_degree"
            )
        if (gap := abs(solution.transitivity - transitivity)) <= least_gap:
            best, least_gap = profile, gap
        if gap <= CLOSE * transitivity:
            break
        aim = min(max(aim + transitivity - solution.transitivity, 0), max_clustering)
    if best is None:
        cause = (
            "these degrees close that many wedges; ask for more, or lower max_degree"
            if reached[0] > transitivity
            else "too few nodes have degrees near a hub's to close its wedges; lower max_degree"
        )
        raise InputError(
            f"the transitivity would be {reached[0]:.3g}, not {transitivity:g}: {cause}"
        )
    return best


def _root(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a function passes 0, or the end that is nearest to it."""
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return min(low, high, key=lambda point: abs(rising(point)))


def _degree_counts(n_nodes: int, mean: float, most: int, is_power_law: bool) -> Counts:
    """For degrees from 1, in proportion to exp(-(ln d / width) ** shape).

    A shape of 1 is a power law. Otherwise it is the greatest, up to 2, that leaves a node in the
    upper half of the degrees.
    """
    bounds = np.union1d(np.arange(min(most, EXACT_DEGREES)), np.geomspace(1, most, 2000).round())
    spans, middles = np.diff(bounds), (bounds[:-1] + 1 + bounds[1:]) / 2

    def shares(degrees: Floats, spans: Floats | int, shape: float, log_width: float) -> Floats:
        weights = spans * np.exp(-((np.log(degrees) / np.exp(log_width)) ** shape))
        return share(weights, weights.sum())

    def log_width(shape: float) -> float:
        return _root(lambda point: shares(middles, spans, shape, point) @ middles - mean, -8, 12)

    def hubs_missing(shape: float) -> float:
        return 1 - n_nodes * float(
            shares(middles, spans, shape, log_width(shape))[middles > most / 2].sum()
        )

    shape = 1 if is_power_law else _root(hubs_missing, 1, 2)
    amounts = n_nodes * shares(np.arange(1.0, most + 1), 1, shape, log_width(shape))
    return whole_numbers(amounts[::-1])[::-1]


def _falling_clustering(degrees: Counts, nodes: Counts, most: float, transitivity: float) -> Floats:
    wedges = nodes * (degrees * (degrees - 1.0))

    def curve(log_reach: float) -> Floats:
        clustering: Floats = (degrees >= 2) * most * np.exp(-abs(degrees - 2) / np.exp(log_reach))
        return clustering

    return curve(_root(lambda point: curve(point) @ wedges - transitivity * wedges.sum(), -5, 30))
