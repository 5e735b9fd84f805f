"""How well a ranking finds known pairs.

Candidates are the pairs with a node from a true pair. Tied candidates count as if they came in
every order equally often, so no result depends on labels.
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._arrays import Counts, Floats
from linkassess._errors import InputError, InputTypeError, check_count, check_flag, check_type
from linkassess._links.result import Assessment
from linkassess._log import logger
from linkassess._rankings.similarity import Similarity
from linkassess._rankings.truth import GroundTruth

Ranking: TypeAlias = Assessment | Similarity

# Beyond this place, an integral gives the sum of nDCG's discounts to the last digits that matter.
SUMMED_PLACES = 100_000


class Standings:
    """For each true pair: the candidates `above` it, and those `tied` with it, itself included."""

    def __init__(self, ranking: Ranking, truth: GroundTruth, missing: bool = False) -> None:
        check_type("ranking", ranking, Ranking)
        check_type("truth", truth, GroundTruth)
        space = ranking._space
        self.pairs, self.dropped_nodes = truth._within(space.labels, space.side)
        if missing:
            self.pairs = self.pairs[~space.are_edges(self.pairs, "missing=True")]
            if not len(self.pairs):
                raise InputError("every true pair is an edge already, so none is missing")
        self.partners = np.bincount(self.pairs.ravel())
        n_nodes, self.n_known = len(space.labels), int(np.count_nonzero(self.partners))
        self.n_candidates = (
            space.n_pairs - (n_nodes - self.n_known) * (n_nodes - self.n_known - 1) // 2
        )
        self.n_others = np.full(self.pairs.size, n_nodes - 1)

        with ranking._effort.bar("Evaluating", "nodes", self.n_known) as resources:
            overall, local = ranking._ranking.standings(self.pairs, resources)
        self.above, self.tied = overall.astype(float).reshape(-1, 2).T
        self.local = local.astype(float).reshape(-1, 2).T
        if missing:
            self._drop_edges(ranking)

    def _drop_edges(self, ranking: Ranking) -> None:
        """An edge that the graph has is no candidate."""
        edges = ranking._space.edges("missing=True")
        edges = edges[np.isin(edges, self.pairs).any(axis=1)]
        resources = ranking._effort.resources()
        _, _, scores = ranking._ranking.score(np.vstack([self.pairs, edges]), resources)
        levels = np.unique(-scores, return_inverse=True)[1]
        true, linked = np.split(levels, [len(self.pairs)])
        self.n_candidates -= len(edges)
        above, tied = _among(np.sort(linked), true)
        self.above, self.tied = self.above - above, self.tied - tied

        # The levels of each node follow those of the nodes before it.
        ours, theirs = (
            pairs.ravel().astype(np.int64) * len(levels) for pairs in (self.pairs, edges)
        )
        rivals = np.sort(theirs + linked.repeat(2))
        above, tied = _among(rivals, ours + true.repeat(2))
        self.local -= [above - rivals.searchsorted(ours), tied]
        self.n_others -= _among(np.sort(theirs), ours)[1]

    def ppv(self, k: int | None) -> float:
        k = len(self.pairs) if k is None else min(k, self.n_candidates)
        return float(_share_within(k, self.above, self.tied).sum() / k)

    def local_ppv(self, k: int | None) -> float:
        places = self.partners[self.pairs.ravel()] if k is None else np.minimum(k, self.n_others)
        return float((_share_within(places, *self.local) / places).sum() / self.n_known)

    def ndcg(self) -> float:
        gains = (_discounts_to(self.above + self.tied) - _discounts_to(self.above)) / self.tied
        return float(gains.sum() / _discounts_to(np.array([len(gains)], float))[0])

    def auc(self) -> float:
        true, false = len(self.pairs), self.n_candidates - len(self.pairs)
        # Mann and Whitney: all who are ahead of a true pair, but for the other true pairs.
        ahead = (self.above + (self.tied - 1) / 2).sum() - true * (true - 1) / 2
        return float(1 - ahead / true / false) if false else np.nan


def _among(rising: Counts, values: Counts) -> tuple[Counts, Counts]:
    """How many are less than each of `values`, and how many equal."""
    less = rising.searchsorted(values)
    return less, rising.searchsorted(values, "right") - less


def _share_within(k: int | NDArray[np.intp], above: Floats, tied: Floats) -> Floats:
    return np.clip((k - above) / tied, 0, 1)


def _discounts_to(places: Floats) -> Floats:
    """The sum of 1 / log2(1 + place) over the first `places` places."""
    from scipy.special import expi

    summed = np.minimum(places, SUMMED_PLACES).astype(int)
    sums = np.cumsum(np.append(0, 1 / np.log2(np.arange(summed.max()) + 2)))
    rest: Floats = np.log(2) * (expi(np.log(places + 1.5)) - expi(np.log(summed + 1.5)))
    rest += sums[summed]
    return rest


def ppv_k(
    ranking: Ranking, truth: GroundTruth, *, k: int | None = None, local: bool = False
) -> float:
    """The share of true pairs among the `k` best candidates.

    Candidates are all pairs with a node from a true pair. Nodes of `truth` that the graph lacks
    are left out, and tied candidates count by their expected share.

    Parameters
    ----------
    ranking
        The result of `assess` or of `similarity`.
    k
        By default, the number of true pairs.
    local
        Judge the partners of each node in a true pair on their own, and average. By default, `k`
        is then each node's number of true partners.

    Examples
    --------
    >>> from linkassess import BipartiteGraph, similarity
    >>> graph = BipartiteGraph.from_edges(["a", "b", "c"], [1, 1, 1])
    >>> ppv_k(similarity(graph, "jaccard"), GroundTruth.from_pairs(["a"], ["b"]))  # 3 pairs tie
    0.3333333333333333
    """
    k = None if k is None else check_count("k", k, least=1)
    check_flag("local", local)
    standings = Standings(ranking, truth)
    if standings.dropped_nodes:
        logger.info(f"left out {standings.dropped_nodes:,} nodes of the truth that the graph lacks")
    return standings.local_ppv(k) if local else standings.ppv(k)


def evaluate(
    rankings: Mapping[str, Ranking],
    truth: GroundTruth,
    *,
    k: int | None = None,
    missing: bool = False,
) -> pd.DataFrame:
    """Compare rankings by how well they find the pairs of `truth`.

    Each name in `rankings` gets a row: `ppv_k` and `local_ppv_k` as from the function `ppv_k`;
    `ndcg` and `auc` over all candidates; and the `true_pairs` that count and the `dropped_nodes`
    that the graph lacks. With `missing`, the edges of a `Graph` are no candidates, which judges
    `missing_links`.
    """
    check_flag("missing", missing)
    if not isinstance(rankings, Mapping):
        raise InputTypeError("rankings must map names to rankings, as in {'z*': result}")
    k = None if k is None else check_count("k", k, least=1)
    rows = []
    for ranking in rankings.values():
        found = Standings(ranking, truth, missing)
        quality = found.ppv(k), found.local_ppv(k), found.ndcg(), found.auc()
        rows.append((*quality, len(found.pairs), found.dropped_nodes))
    columns = ["ppv_k", "local_ppv_k", "ndcg", "auc", "true_pairs", "dropped_nodes"]
    return pd.DataFrame(
        rows, pd.Index(list(rankings), name="ranking", tupleize_cols=False), columns
    )
