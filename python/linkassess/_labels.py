"""Between the user's labels and node numbers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from linkassess._errors import InputError, InputTypeError, UnknownNodeError

Labels: TypeAlias = "pd.Index[Any]"
Nodes: TypeAlias = NDArray[np.uint32]

SLOTS_A_LABEL = 4


def as_labels(name: str, values: Iterable[Hashable]) -> Labels:
    """One label for each value. A tuple is one label."""
    is_sequence = isinstance(values, Iterable) or is_arrow(values)
    if isinstance(values, str | bytes | Mapping | pd.DataFrame) or not is_sequence:
        raise InputTypeError(f"{name} must be a sequence of labels, not {type(values).__name__}")
    if getattr(values, "ndim", 1) != 1:
        raise InputError(f"{name} must have one dimension")
    column: Any = values
    if is_arrow(values):
        column = _from_arrow(name, values)
    elif not hasattr(values, "dtype"):
        column = list(values)
    elif column.dtype in (np.float16, np.longdouble) or not getattr(column.dtype, "isnative", True):
        # pandas has no index of these.
        column = np.asarray(column).tolist()
    if isinstance(column, pd.MultiIndex):
        column = column.to_flat_index()
    try:
        labels: Labels = pd.Index(column, tupleize_cols=False).rename(None)
    except (UnicodeError, OverflowError) as error:
        raise InputError(f"{name} has a label that pandas cannot hold: {error}") from None
    if isinstance(labels, pd.CategoricalIndex):
        labels = pd.Index(np.asarray(labels))
    if labels.hasnans:
        raise InputError(f"{name} has a missing value at position {labels.isna().argmax()}")
    return labels


def is_arrow(values: object) -> bool:
    """Whether it comes from Arrow, polars or the like."""
    is_pandas = isinstance(values, pd.Series | pd.DataFrame | pd.Index)
    return not is_pandas and any(
        hasattr(values, f"__arrow_c_{way}__") for way in ("array", "stream")
    )


def _from_arrow(name: str, values: Any) -> Any:
    is_stream = hasattr(values, "__arrow_c_stream__")
    column = pa.chunked_array(values if is_stream else [pa.array(values)])
    if pa.types.is_nested(column.type):
        raise InputTypeError(f"{name} must be one column of labels, not {column.type}")
    # polars' text is a view, from which Arrow can neither take nor convert.
    is_coded = pa.types.is_dictionary(column.type)
    kind = column.type.value_type if is_coded else column.type
    kind = pa.large_string() if kind == pa.string_view() else kind
    if is_coded:
        parts = [part.dictionary.cast(kind).take(part.indices) for part in column.chunks]
        column = pa.chunked_array(parts, kind)
    return column.cast(kind).to_pandas()


def edge_ends(**columns: Iterable[Hashable]) -> list[Labels]:
    """The labels at the two ends of each edge, from two arguments by name."""
    for name, values in columns.items():
        if isinstance(values, Set):
            raise InputTypeError(f"{name} must have an order, which a set lacks")
    ends = [as_labels(name, values) for name, values in columns.items()]
    if len(ends[0]) != len(ends[1]):
        one, other = columns
        counts = f"{one} has {len(ends[0])} labels but {other} has {len(ends[1])}"
        raise InputError(f"{counts}; an edge needs both")
    return ends


def joined(*columns: Labels) -> Labels:
    """End to end, with every label as it was."""
    filled = [column for column in columns if len(column)] or [columns[0]]
    dtypes = {column.dtype for column in filled}
    if len(dtypes) > 1 and any(dtype.kind != "i" for dtype in dtypes):
        # Their common type could be a float, which would merge large integers.
        return pd.Index(
            np.concatenate([np.asarray(c.astype(object)) for c in filled]),
            dtype=object,
            tupleize_cols=False,
        )
    return filled[0].append(filled[1:]) if filled[1:] else filled[0]


def number(name: str, *columns: Labels) -> tuple[list[Nodes], Labels]:
    """The node of each label in each column, and the sorted labels of all those nodes."""
    if dense := _number_dense(columns):
        return dense
    try:
        codes, distinct = joined(*columns).factorize()
    except TypeError as error:
        raise InputTypeError(f"{name} has a label that cannot be hashed: {error}") from None
    found: Labels = pd.Index(distinct)
    order = label_order(found)
    bounds = np.cumsum([len(column) for column in columns[:-1]], dtype=int)
    return np.split(inverse(order)[codes], bounds), found.take(order)


def _number_dense(columns: tuple[Labels, ...]) -> tuple[list[Nodes], Labels] | None:
    """Integers with few gaps need no hashing."""
    dtypes = {column.dtype for column in columns if len(column)}
    if (
        len(dtypes) != 1
        or not isinstance(dtype := dtypes.pop(), np.dtype)
        or dtype.kind not in "iu"
    ):
        return None
    values: list[NDArray[Any]] = [column.to_numpy(dtype) for column in columns]
    most = max(int(column.max(initial=0)) for column in values)
    least = min(int(column.min(initial=0)) for column in values)
    if least < 0 or most > SLOTS_A_LABEL * sum(map(len, values)):
        return None
    is_used = np.zeros(most + 1, bool)
    for column in values:
        is_used[column] = True
    labels = pd.Index(np.flatnonzero(is_used).astype(dtype, copy=False), copy=False)
    if len(labels) == len(is_used):
        return [column.astype(np.uint32) for column in values], labels
    places = np.cumsum(is_used, dtype=np.uint32) - np.uint32(1)
    return [places.take(column.astype(np.intp, copy=False)) for column in values], labels


def label_order(labels: Labels) -> NDArray[np.intp]:
    """The nodes by label. Labels that do not compare go by their type and text."""
    try:
        is_sorted = np.all(labels.array[1:] > labels.array[:-1])  # type: ignore[operator]
        return np.arange(len(labels)) if is_sorted else labels.argsort()
    except TypeError:
        return np.argsort([f"{type(label).__name__} {label!r}" for label in labels])


def inverse(order: NDArray[np.intp] | Nodes) -> Nodes:
    """The place of each node in `order`."""
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order), dtype=np.uint32)
    return places


def place_of(side: str | None) -> str:
    return f"on the {side} side" if side else "in the graph"


def find(labels: Labels, wanted: Labels, place: str) -> Nodes:
    """The node of each wanted label. `place` tells the user where it was looked for."""
    try:
        nodes = labels.get_indexer(wanted)
    except TypeError as error:
        raise InputTypeError(f"a node's label must be hashable: {error}") from None
    if (nodes < 0).any():
        label = wanted[nodes < 0].tolist()[0]
        example = f"; labels there look like {labels[:1].tolist()[0]!r}" if len(labels) else ""
        raise UnknownNodeError(f"there is no node {label!r} {place}{example}")
    return nodes.astype(np.uint32)
