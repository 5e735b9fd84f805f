"""What a model hands to the core. `rust/core/src/generate/` explains each layer."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from linkassess._arrays import Counts, Floats
from linkassess._graph.base import Kind
from linkassess._labels import Nodes

# A unit's rows have about this many edge ends, so that its edges fit the cache.
ENDS_A_UNIT = 2**18

# The nodes of each run, and the weight of each of them.
Runs: TypeAlias = tuple[Counts, Floats]


class Patches(NamedTuple):
    """Rows of (first row, first column, height, width, blocks), and the density of each."""

    patches: Counts
    chances: Floats


class Rings(NamedTuple):
    """Rows of (first node, size, blocks, anchors, spokes)."""

    rings: Counts


class Matching(NamedTuple):
    """Rows of (first node, period, width, first member, end of members, stubs of each)."""

    stubs: Counts
    first_small: int
    crossing: int


class Weights(NamedTuple):
    """The runs of rows and of columns. A one-way layer has them for arcs out, then for arcs in."""

    role: Literal["capped", "repeated", "mutual", "one-way"]
    sides: list[tuple[Runs, Runs]]


class Rows(NamedTuple):
    bounds: list[int]
    layers: list[Patches | Rings | Matching | Weights]

    @staticmethod
    def of(
        nodes: Counts, degrees: Counts | Floats, *layers: Patches | Rings | Matching | Weights
    ) -> "Rows":
        """Units of about equal work, for runs of so many rows with about these degrees."""
        work = np.cumsum(np.append(0, nodes * (degrees + 1)))
        cuts = np.linspace(0, work[-1], int(work[-1] // ENDS_A_UNIT) + 2)
        bounds = np.interp(cuts, work, np.cumsum(np.append(0, nodes)))
        return Rows(np.unique(bounds.round().astype(np.int64)).tolist(), list(layers))


class Levels(NamedTuple):
    """A Kronecker graph's four chances at each level."""

    levels: list[list[float]]


class Plan(NamedTuple):
    kind: Kind
    sizes: tuple[int, int]
    draws: int
    model: Rows | Levels
    # Whether to shuffle, or else each node's number.
    naming: bool | Nodes
    key: int


def weights_between(nodes: Counts, rows: Floats, columns: Floats) -> tuple[Runs, Runs]:
    """The sides of a one-mode layer in which a row's edges add up to its weight."""
    return (nodes, rows / (nodes @ columns or 1)), (nodes, columns)


def excess_of(
    nodes: Counts, degrees: Counts | Floats, firsts: Counts, ends: Counts, inner: Floats
) -> Runs:
    """The degrees that are left if the nodes from `firsts` to `ends` have `inner` edges."""
    cuts = np.unique(np.concatenate([[0], np.cumsum(nodes), firsts, ends]))
    starts, run = cuts[:-1], ends.searchsorted(cuts[:-1], "right")
    in_blocks = np.append(inner, 0)[run] * (starts >= np.append(firsts, 0)[run])
    left = degrees[np.cumsum(nodes).searchsorted(starts, "right")] - in_blocks
    return np.diff(cuts), np.maximum(left, 0.0)
