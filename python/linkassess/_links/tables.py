"""From cells to their pairs, and from pairs to a table of their statistics."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._arrays import Counts
from linkassess._core import LEFT_OUT
from linkassess._labels import Nodes
from linkassess._links.null import Alternative, PooledNull
from linkassess._links.observed import Cells, Observation
from linkassess._resources import Effort


def pairs_in(
    observation: Observation, cells: Counts, places: NDArray[np.intp], limit: int, effort: Effort
) -> tuple[Nodes, Cells]:
    """The first `limit` pairs of the cells with these numbers, by their place, then by label."""
    groups = np.full(observation.n_cells, LEFT_OUT, np.uint32)
    groups[cells] = places
    n_nodes = len(observation.space.labels)
    pairs, found = observation.core.best_pairs(groups, 0, n_nodes, limit, effort.resources())
    return pairs, Cells.of(found)


def pair_table(
    null: PooledNull,
    pairs: Nodes,
    cells: Cells,
    alternative: Alternative = "greater",
    ranks: Counts | None = None,
) -> pd.DataFrame:
    """Given `ranks` of the pairs spare the sorting of all cells."""
    if ranks is None:
        ranks = null.ranks[cells.numbers].astype(np.int64) if len(pairs) else cells.numbers
    expected, std, z = null.moments(cells)
    return null.observation.space.table(
        pairs,
        observed=cells.counts.astype(np.int64),
        expected=expected,
        std=std,
        z=z,
        pvalue=null.pvalue(cells, alternative),
        rank=ranks,
    )
