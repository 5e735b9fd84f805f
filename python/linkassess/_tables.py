"""From cells to their pairs, and from pairs to a table of their statistics."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._labels import Nodes
from linkassess._null import Alternative, Cells, PooledNull
from linkassess._observed import Observation
from linkassess._resources import Effort

LEFT_OUT = np.iinfo(np.uint32).max


def pairs_in(
    observation: Observation, cells: Cells, places: NDArray[np.intp], limit: int, effort: Effort
) -> tuple[Nodes, Cells]:
    """The first `limit` pairs of `cells`, by the place of their cell and then by label."""
    groups = np.full(len(observation.counts), LEFT_OUT, np.uint32)
    groups[cells] = places
    n_nodes = len(observation.space.labels)
    pairs, found = observation.core.best_pairs(groups, 0, n_nodes, limit, effort.resources())
    return pairs, found.view(np.intp)


def pair_table(
    null: PooledNull,
    pairs: Nodes,
    cells: Cells,
    alternative: Alternative = "greater",
    ranks: NDArray[np.int64] | None = None,
) -> pd.DataFrame:
    """Given `ranks` by cell spare the sorting of all cells."""
    if ranks is None:
        ranks = null.ranks if len(cells) else np.zeros(0, np.int64)
    return null.observation.space.table(
        pairs,
        observed=null.observation.counts[cells].astype(np.int64),
        expected=null.expected(cells),
        std=null.std(cells),
        z=null.z(cells),
        pvalue=null.pvalue(cells, alternative),
        rank=ranks[cells],
    )
