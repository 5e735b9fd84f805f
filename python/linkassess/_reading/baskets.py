"""Baskets and adjacency lines: each line is a node, and lists its neighbours."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linkassess._errors import InputError, first
from linkassess._graph.base import Kind
from linkassess._reading.cells import is_empty, to_nodes
from linkassess._reading.request import Found, Request
from linkassess._reading.rows import Rows


def read_baskets(rows: Rows, request: Request, kind: Kind) -> Found:
    """In a bipartite graph, the lines are the right nodes. Without labels, they count from 0."""
    if request.header:
        rows = rows.below(0)
    is_labelled = request.layout == "adjacency"
    items, row_of_item, _ = rows.filled_cells(first_column=int(is_labelled))
    if is_labelled and (row := first(is_empty(rows.column(0)))) is not None:
        raise rows.error(row, f"{rows.quoted(row)} does not start with a label")

    if kind != "bipartite":
        if not is_labelled:
            raise InputError(f"{rows.name}: baskets have two sides; use read_bipartite")
        (owners, neighbors), labels = to_nodes(rows.column(0), items)
        found = Found.of(kind, [owners[row_of_item], neighbors], [labels], len(items))
    else:
        owners, right = np.arange(len(rows), dtype=np.uint32), pd.Index(range(len(rows)))
        if is_labelled:
            (owners,), right = to_nodes(rows.column(0))
        (neighbors,), left = to_nodes(items)
        found = Found.of(kind, [neighbors, owners[row_of_item]], [left, right], len(items))
    return replace(found, rows=len(rows))
