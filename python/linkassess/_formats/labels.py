"""Labels on their way into a file, and back."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from linkassess._errors import InputError, check_count, first
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind
from linkassess._labels import Labels, inverse, joined
from linkassess._log import logger
from linkassess._reading.cells import Mask, Text, as_text_array, composed, to_labels

MAX_MATRIX_CELLS, CELLS_A_TABLE = 10**9, 2**22


def end_names(kind: Kind) -> list[str]:
    """The columns of a list of edges. They tell a reader whether there are two sides."""
    return ["left", "right"] if kind == "bipartite" else ["source", "target"]


def as_text(labels: Labels, *, trimmed: bool = False) -> Labels:
    """Refuses labels that would not come back as different nodes, maybe once `trimmed`."""
    is_plain = labels.dtype.kind in "iu" or isinstance(labels.dtype, pd.StringDtype)
    try:
        cells = as_text_array(labels if is_plain else list(map(str, labels)))
    except UnicodeError as error:
        raise InputError(f"the label {error.args[1]!r} is not valid Unicode") from None
    if trimmed and (at := first(pc.match_substring(cells, "\r"))) is not None:
        raise InputError(f"this format cannot hold the label {labels[at]!r}; write Parquet")
    texts: Labels = pd.Index(cells.to_pandas())
    if is_plain and not trimmed:
        return texts
    read_as = pd.Index(composed(pc.utf8_trim_whitespace(cells)).to_pandas()) if trimmed else texts
    if (at := first(read_as.duplicated() | (trimmed & (read_as == "")))) is not None:
        problem = "would read back as the same node as another" if read_as[at] else "would be lost"
        raise InputError(f"in this format the label {labels[at]!r} {problem}; write Parquet")
    return texts


def with_cell_labels(graph: AnyGraph) -> AnyGraph:
    """With labels that the cells of a table can hold: integers or text."""
    sides = graph._sides()
    shown = [side if side.dtype.kind in "iu" else as_text(side, trimmed=True) for side in sides]
    return graph._from_sorted(graph._ends, (shown[0], shown[-1]))


def edge_tables(graph: AnyGraph) -> Iterator[pd.DataFrame]:
    return (
        table.set_axis(end_names(graph._kind), axis="columns") for table in graph._edge_tables()
    )


def isolated(graph: AnyGraph) -> list[Labels]:
    """For each side, or for all nodes."""
    sides = [(0,), (1,)] if graph._kind == "bipartite" else [(0, 1)]
    return [graph._labels[ends[0]][graph._degrees(*ends).to_numpy() == 0] for ends in sides]


def matrix_tables(graph: AnyGraph) -> Iterator[pd.DataFrame]:
    rows, columns = with_cell_labels(graph)._labels
    check_count("the cells of a matrix", len(rows) * len(columns), least=1, most=MAX_MATRIX_CELLS)
    matrix, step = graph.to_scipy().astype(np.int8), max(CELLS_A_TABLE // len(columns), 1)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        yield pd.DataFrame(matrix[part].toarray(), rows[part], columns.astype(str)).reset_index(
            names=""
        )


def note_numbering(graph: AnyGraph, kind: str) -> None:
    """For a format that numbers nodes from 1."""
    for labels in graph._labels:
        if not any(labels.equals(pd.RangeIndex(start, start + len(labels))) for start in (0, 1)):
            logger.warning(f"{kind} holds no labels: nodes are numbered from 1, in their order")
            return


def node_labels(names: Text, ids: Text, is_right: Mask | None) -> Labels:
    """From a file that lists its nodes. Those of one name and side get their ids added to it."""
    if is_right is not None:
        sides = [
            node_labels(names.filter(on), ids.filter(on), None) for on in (~is_right, is_right)
        ]
        return joined(*sides).take(inverse(np.argsort(is_right, kind="stable")))
    labels = to_labels(names)
    if not labels.duplicated().any():
        return labels
    texts = names.to_pandas()
    return to_labels(
        as_text_array(
            texts.mask(labels.duplicated(keep=False), texts + " (" + ids.to_pandas() + ")")
        )
    )
