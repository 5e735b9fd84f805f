"""Degree distributions, and values by degree, as users give them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linkassess import _core
from linkassess._arrays import Counts, Floats, whole_numbers
from linkassess._errors import InputError, InputTypeError, check_real, first
from linkassess._graph.base import check_nodes

# By degree. A sequence begins at degree 0.
ByDegree: TypeAlias = "Mapping[int, float] | pd.Series[Any] | Sequence[float] | Counts | Floats"


def amounts(name: str, values: ArrayLike, *, whole: bool = False, most: float = np.inf) -> Floats:
    """A sequence of finite numbers, from 0 up to `most`."""
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError, OverflowError):
        raise InputTypeError(f"{name} must be a sequence of numbers") from None
    if numbers.ndim != 1:
        raise InputError(f"{name} must have one dimension, not {numbers.ndim}")
    is_allowed = np.isfinite(numbers) & (numbers >= 0) & (numbers <= most)
    if (at := first(~is_allowed | (whole & (numbers != numbers.round())))) is not None:
        kind = "whole numbers" if whole else "numbers"
        span = "from 0 up" if most == np.inf else f"from 0 to {most:,.0f}"
        raise InputError(f"{name} must be {kind} {span}, not {numbers[at]:g}")
    return numbers


def node_counts(name: str, values: ArrayLike) -> Counts:
    counts = amounts(name, values, whole=True)
    check_nodes(int(min(counts.sum(), 1e300)))
    return counts.astype(np.int64)


def check_fit(degrees: Counts | Floats, partners: int, name: str = "a degree") -> None:
    if (degree := degrees.max(initial=0)) > (most := max(partners, 0)):
        raise InputError(
            f"{name} of {degree:,.12g} does not fit: a node has at most {most:,} partners"
        )


def _split(name: str, values: ByDegree) -> tuple[Counts, Any]:
    keys: Any
    items: Any
    if isinstance(values, pd.Series):
        keys, items = values.index, values.to_numpy()
    elif isinstance(values, Mapping):
        keys, items = list(values), list(values.values())
    elif isinstance(values, list | tuple | range) or (
        isinstance(values, np.ndarray) and values.ndim > 0
    ):
        keys, items = range(len(values)), values
    else:
        raise InputTypeError(f"{name} must map degrees to numbers, not {values!r}")
    degrees = amounts(f"the degrees of {name}", keys, whole=True, most=_core.MAX_NODES)
    if pd.Index(degrees).has_duplicates:
        raise InputError(f"{name} has a degree twice")
    return degrees.astype(np.int64), items


class Profile(NamedTuple):
    """The rising degrees that have nodes, how many, and their clustering or metamorphosis."""

    degrees: Counts
    nodes: Counts
    closure: Floats

    @staticmethod
    def of(names: tuple[str, str], counts: ByDegree, closure: ByDegree | float) -> Profile:
        degrees, items = _split(names[0], counts)
        nodes = node_counts(names[0], items)
        order = degrees.argsort()
        order = order[nodes[order] > 0]
        degrees, nodes = degrees[order], nodes[order]
        shares = np.zeros(len(degrees))
        if isinstance(closure, Real):
            shares[degrees >= 2] = check_real(names[1], closure, least=0, most=1)
        else:
            known, items = _split(names[1], closure)  # type: ignore[arg-type]
            places = pd.Index(known).get_indexer(pd.Index(degrees[degrees >= 2]))
            if (at := first(places < 0)) is not None:
                raise InputError(f"{names[1]} has no value for degree {degrees[degrees >= 2][at]}")
            shares[degrees >= 2] = amounts(names[1], np.fromiter(items, object)[places], most=1)
        return Profile(degrees, nodes, shares)

    @property
    def n_nodes(self) -> int:
        return int(self.nodes.sum())

    @property
    def n_ends(self) -> int:
        return int(self.degrees @ self.nodes)

    def scaled(self, factor: float) -> tuple[dict[int, int], dict[int, float]]:
        """The counts and closure of `factor` times as many nodes."""
        factor = check_real("factor", factor, above=0, most=_core.MAX_NODES)
        # From the top, so that rounding cannot add a hub or lose one.
        nodes = whole_numbers(self.nodes[::-1].astype(np.float64) * factor)[::-1]
        return self._by_degree(nodes), self._by_degree(self.closure)

    def table(self, name: str) -> pd.DataFrame:
        columns = {"nodes": self.nodes, name: self.closure}
        return pd.DataFrame(columns, pd.Index(self.degrees, name="degree"))

    def stored(self) -> dict[str, Any]:
        return {name: column.tolist() for name, column in self._asdict().items()}

    @staticmethod
    def restored(stored: dict[str, Any]) -> tuple[dict[int, int], dict[int, float]]:
        counts, closure = (
            dict(zip(stored["degrees"], stored[name], strict=True)) for name in ("nodes", "closure")
        )
        return counts, closure

    def _by_degree(self, values: Counts | Floats) -> dict[int, Any]:
        return dict(zip(self.degrees.tolist(), values.tolist(), strict=True))
