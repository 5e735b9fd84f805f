"""An undirected graph as neighbour lists in files, each with some of the nodes.

A hash gives each node a *slot*. One pass writes every edge under the slots of both its ends. A
second gathers a run of slots into a *shard*, and sorts it, which removes the repeats. The order of
the nodes, by falling degree, slot and key, does not depend on the input's order or on the shards.
"""

from __future__ import annotations

import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess import _core
from linkassess._arrays import Counts, cut_every, starts_of
from linkassess._errors import opening
from linkassess._graph.base import SMALLER_GRAPH
from linkassess._labels import Nodes, number
from linkassess._memory import check_memory
from linkassess._reading.request import Request
from linkassess._resources import Effort
from linkassess.distributed._pieces import Keys, Piece
from linkassess.distributed._workspace import task_output

SLOT_BITS = 12
SLOTS = 2**SLOT_BITS
# 2^64 over the golden ratio, which spreads runs of keys evenly.
SPREAD = np.uint64(0x9E3779B97F4A7C15)
ENTRIES_A_SHARD = 2**24
BYTES_A_KEY_BYTE = 9


def slots_of(keys: Keys) -> NDArray[np.uint16]:
    hashes: Keys = keys * SPREAD
    hashes >>= 64 - SLOT_BITS
    return hashes.astype(np.uint16)


def cut_into_shards(entries: Counts) -> list[range]:
    """Runs of slots, given the entries under each."""
    return cut_every(ENTRIES_A_SHARD, starts_of(entries))


class Gathering(NamedTuple):
    slots: range
    spills: list[str]


class Lookup(NamedTuple):
    """Some nodes of a shard, and a row of what is asked of each."""

    slots: range
    nodes: Counts | Keys
    asked: Keys


@dataclass(frozen=True)
class Shards:
    """The tasks. Each method's files are read by the next."""

    folder: Path
    request: Request
    effort: Effort

    def spill(self, numbered: tuple[int, Piece]) -> tuple[list[str], Counts]:
        """The files written for a piece, and its entries under each slot."""
        names: list[str] = []
        entries = np.zeros(SLOTS, np.int64)
        for sources, targets in numbered[1].chunks(self.request):
            if (is_loop := sources == targets).any():
                sources, targets = sources[~is_loop], targets[~is_loop]
            owners, others = np.concatenate([sources, targets]), np.concatenate([targets, sources])
            # Sorting numbers is several times as fast as finding their order.
            keyed = slots_of(owners).astype(np.int64) << 32
            keyed |= np.arange(len(keyed))
            keyed.sort()
            starts = keyed.searchsorted(np.arange(SLOTS + 1) << 32)
            order = np.bitwise_and(keyed, 2**32 - 1, out=keyed)
            names.append(f"spill-{numbered[0]}-{len(names)}")
            self._write(names[-1], starts, owners[order], others[order])
            entries += np.diff(starts)
        return names, entries

    def gather(self, gathering: Gathering) -> tuple[Counts, Counts]:
        """Write a shard. Returns its distinct degrees, falling, and the nodes of each."""
        slots, parts = gathering.slots, []
        for name in gathering.spills:
            starts, *columns = self._mapped(name, 3)
            parts.append([end[starts[slots.start] : starts[slots.stop]].copy() for end in columns])
        size = sum(owners.nbytes for owners, _ in parts)
        check_memory(
            "sorting the edges of the largest nodes", BYTES_A_KEY_BYTE * size, SMALLER_GRAPH
        )
        ends = [_narrowed(np.concatenate(side)) for side in zip(*parts, strict=True)]
        del parts
        sizes = [int(nodes.max(initial=0)) + 1 for nodes, _ in ends]
        lists = _core.sorted_edges(
            "bipartite", sizes, [nodes for nodes, _ in ends], self.effort.resources()
        )
        owners, others = (
            nodes if keys is None else keys[nodes]
            for nodes, (_, keys) in zip(lists, ends, strict=True)
        )

        bounds = np.flatnonzero(owners[1:] != owners[:-1]) + 1
        bounds = np.concatenate([[0], bounds, [len(owners)]]) if len(owners) else np.zeros(1, int)
        nodes, degrees = owners[bounds[:-1]], np.diff(bounds)
        ranked = np.argsort(slots_of(nodes) - SLOTS * degrees, kind="stable")
        self._write(f"shard-{slots.start}", nodes, bounds, ranked.astype(np.uint32), others)
        distinct, counts = np.unique(degrees, return_counts=True)
        return distinct[::-1], counts[::-1]

    def neighbors(self, lookup: Lookup) -> Keys:
        """For nodes by their rank in the shard, the neighbours at the places asked for."""
        _, bounds, ranked, others = self._mapped(f"shard-{lookup.slots.start}", 4)
        keys: Keys = others[bounds[ranked[lookup.nodes], None] + lookup.asked].astype(np.uint64)
        return keys

    def degrees_if_linked(self, lookup: Lookup) -> Counts:
        """For nodes by their key: the degree of each that has the neighbour asked for, else 0."""
        nodes, bounds, _, others = self._mapped(f"shard-{lookup.slots.start}", 4)
        places = nodes.searchsorted(lookup.nodes.astype(nodes.dtype))
        low, degrees = bounds[places], bounds[places + 1] - bounds[places]
        # All the binary searches run in step.
        length = degrees.copy()
        while (half := length // 2).any():
            low += half * (others[low + half] <= lookup.asked)
            length -= half
        return np.where(others[low] == lookup.asked, degrees, 0)

    def _write(self, name: str, *arrays: NDArray[np.integer]) -> None:
        with task_output(self.folder, name) as file:
            for array in arrays:
                np.save(file, array)

    def _mapped(self, name: str, count: int) -> list[NDArray[Any]]:
        arrays: list[NDArray[Any]] = []
        with opening(str(self.folder.parents[1])), (self.folder / name).open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            for _ in range(count):
                np.lib.format.read_magic(file)
                (length,), _, dtype = np.lib.format.read_array_header_1_0(file)
                arrays.append(np.frombuffer(data, dtype, length, file.tell()))
                file.seek(arrays[-1].nbytes, 1)
        return arrays


def _narrowed(keys: Keys) -> tuple[Nodes, Keys | None]:
    """Numbers in the order of the keys, for the core; and the key of each, unless it is itself."""
    if keys.max(initial=0) < _core.MAX_NODES:
        return keys.astype(np.uint32, copy=False), None
    (nodes,), distinct = number("keys", pd.Index(keys, copy=False))
    return nodes, distinct.to_numpy()
