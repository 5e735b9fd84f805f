"""The result of link assessment, and the tables that it answers with."""

from __future__ import annotations

import html
from collections.abc import Hashable, Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._chains.pilot import Method
from linkassess._errors import InputError, check_choice, check_count, extra
from linkassess._files import Destination, as_path, format_of, opened_whole
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._graph.libraries import Plain
from linkassess._labels import Labels, Nodes
from linkassess._links.backbone import Correction, Criteria, Verdict, decide
from linkassess._links.null import ALTERNATIVES, Alternative, PooledNull
from linkassess._links.observed import Cells
from linkassess._links.pairs import Pairs
from linkassess._links.run import StopReason
from linkassess._links.schedule import Schedule
from linkassess._links.summary import summary_of
from linkassess._links.tables import pair_table, pairs_in
from linkassess._memory import check_rows
from linkassess._resources import Effort

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Diagnostics:
    """How an assessment was sampled.

    Attributes
    ----------
    method
        The chain.
    seed
        Passed as `rng`, it repeats the assessment.
    samples
        The number of random graphs.
    burn_in, thinning
        The rounds before a chain's first sample, and between its samples.
    batch
        The samples from each chain.
    stopped
        Why sampling ended: the given ``"n_resamples"``, a ``"settled"`` ranking, or the
        ``"limit"`` of 10,000.
    agreement
        The share of the best pairs that two halves of the samples last agreed on, if compared.
    """

    method: Method
    seed: int
    samples: int
    burn_in: int
    thinning: int
    batch: int
    stopped: StopReason
    agreement: float | None


class Assessment:
    """Every pair of one side or of a `Graph`, compared with the null model. `assess` returns it.

    Its tables have these columns:

    ==============  ==================================================================
    source, target  the labels of the two nodes
    observed        the neighbours that they share
    expected, std   the mean and standard deviation of that number in the null model
    z               (observed - expected) / std
    pvalue          the chance of sharing at least as many
    rank            the place among all pairs in the z* order; tied pairs share one
    linked          for a `Graph` only: whether the pair is an edge
    ==============  ==================================================================

    Queries use the `workers` and `progress` that `assess` was given, and a backbone its `client`.
    """

    def __init__(
        self, null: PooledNull, schedule: Schedule, diagnostics: Diagnostics, effort: Effort
    ) -> None:
        self._null, self._schedule, self._diagnostics = null, schedule, diagnostics
        self._observation, self._effort = null.observation, effort
        self._space = null.observation.space
        self._last_verdict: Verdict | None = None

    @property
    def graph(self) -> BipartiteGraph | Graph:
        return self._space.graph

    @property
    def side(self) -> Side | None:
        """The assessed side, if the graph is bipartite."""
        return self._space.side

    @property
    def diagnostics(self) -> Diagnostics:
        return self._diagnostics

    @property
    def n_pairs(self) -> int:
        """The number of pairs that share a neighbour."""
        return self._observation.n_cooccurring

    def top(self, k: int = 20) -> pd.DataFrame:
        """The `k` best pairs that share a neighbour, best first. Ties go by label."""
        k = min(check_count("k", k, least=0), self.n_pairs)
        check_rows(k, "ask for fewer with top(k), or stream them with iter_pairs()")
        leaders = self._null.leaders(max(k, 1))
        cooccur = np.flatnonzero(leaders.cells.counts)
        numbers, groups = leaders.cells.numbers[cooccur], leaders.groups[cooccur]
        pairs, cells = pairs_in(self._observation, numbers, groups, k, self._effort)
        # The pairs come group by group.
        before = np.cumsum(leaders.cells.pairs[cooccur])
        ranks = leaders.ranks()[cooccur][before.searchsorted(np.arange(k), "right")]
        return pair_table(self._null, pairs, cells, ranks=ranks)

    def pairs(self) -> pd.DataFrame:
        """Every pair that shares a neighbour, best first."""
        return self.top(self.n_pairs)

    def missing_links(self, k: int = 20) -> pd.DataFrame:
        """Of a `Graph`, the `k` best pairs that share a neighbour and are not yet an edge."""
        return self._space.best_unlinked(self.top, k)

    def spurious_links(self, k: int = 20) -> pd.DataFrame:
        """Of a `Graph`, the `k` edges that come last in the z* order, the last first."""
        k, edges = check_count("k", k, least=0), self._space.edges("spurious_links")
        cells = self._cells_of(edges)
        ranks = self._null.ranks[cells.numbers].astype(np.int64)
        worst = np.lexsort((edges[:, 1], edges[:, 0], -ranks))[:k]
        return pair_table(self._null, edges[worst], cells.picked(worst))

    def iter_pairs(self, *, chunk_size: int = 1_000_000) -> Iterator[pd.DataFrame]:
        """The rows of `pairs`, in tables of at most `chunk_size` rows, in no order of merit."""
        return self._chunks(check_count("chunk_size", chunk_size, least=1))

    def neighbors(self, node: Hashable | None = None, k: int | None = 10) -> pd.DataFrame:
        """The `k` best pairs of `node` that share a neighbour; without `node`, of every node.

        That node is the source. With ``k=None``, all such pairs are listed.
        """
        pairs, counts, _ = self._space.best_neighbors(self._ranking, node, k, self._effort)
        cells = Cells.of(self._observation.core.cells_of_counted(pairs, counts))
        return pair_table(self._null, pairs, cells)

    def score(self, pairs: Pairs, *, alternative: Alternative = "greater") -> pd.DataFrame:
        """Any pairs, in the order given, whether or not they share a neighbour.

        Of a DataFrame, the columns `source` and `target` are used, or else the first two. With
        `alternative`, the p-value is for sharing ``"less"``, or is ``"two-sided"``.
        """
        check_choice("alternative", alternative, ALTERNATIVES)
        numbers = self._space.find_pairs(pairs)
        return pair_table(self._null, numbers, self._cells_of(numbers), alternative)

    def null(self, a: Hashable, b: Hashable) -> pd.Series[float]:
        """The share of the null draws at each co-occurrence, for one pair.

        These are the very draws behind the pair's row. They are not stored, so this runs the
        chains again.
        """
        first, second = self._space.find_pairs([(a, b)])[0].tolist()
        samples = self._diagnostics.samples
        with self._effort.bar("Replaying", "graphs", samples) as resources:
            sampler = _core.Sampler(self._observation.core, self._schedule, resources)
            draws = pd.Series(sampler.histogram((first, second), samples, resources))
        counts = pd.RangeIndex(draws.index.min(), draws.index.max() + 1, name="cooccurrence")
        return (draws.reindex(counts, fill_value=0) / draws.sum()).rename("probability")

    def backbone(
        self,
        *,
        alpha: float = Criteria.alpha,
        correction: Correction = Criteria.correction,
        alternative: Alternative = Criteria.alternative,
        max_resamples: int = Criteria.max_resamples,
    ) -> pd.DataFrame:
        """The significant pairs, in the z* order.

        The table also has the `adjusted` p-value and a `sign`: 1 for more shared neighbours than
        expected, -1 for fewer. Its ``attrs`` count the ``"samples"`` and the ``"undecided"`` pairs.

        Parameters
        ----------
        alpha
            The greatest adjusted p-value that is kept.
        correction
            ``"fdr_bh"``, ``"fdr_by"``, ``"holm"``, ``"bonferroni"`` or ``"none"``. The family is
            all pairs, also those that share no neighbour.
        alternative
            ``"greater"``, ``"less"``, or ``"two-sided"`` for a signed backbone.
        max_resamples
            While this many samples in all could decide a pair, or change the number of pairs by
            5%, more are drawn. The assessment itself stays as it is.
        """
        criteria = Criteria(alpha, correction, alternative, max_resamples)
        return self._verdict(criteria).backbone(self._effort)[1]

    def undecided(self, **options: Any) -> pd.DataFrame:
        """The pairs that no draw has reached, but that are not in `backbone` with these options.

        `samples_needed` says about how many samples would keep a pair, if still none reached it.
        """
        return self._verdict(_criteria(options)).undecided_table(self._effort)

    def backbone_graph(self, **options: Any) -> Graph:
        """`backbone` with these options as a graph on all assessed nodes, isolated ones too."""
        pairs, _ = self._verdict(_criteria(options)).backbone(self._effort)
        return Graph(pairs[:, 0], pairs[:, 1], self._space.labels)

    def write_backbone(self, path: Destination, **options: Any) -> None:
        """Write `backbone` with these options as GraphML, with all nodes and all columns."""
        self._write_backbone(path, self._space.labels, _criteria(options))

    def summary(self, **options: Any) -> str:
        """A paragraph for a methods section, on the sampling and `backbone` with these options."""
        run = self._diagnostics
        return summary_of(self._verdict(_criteria(options)), self._schedule, run.samples, run.seed)

    def plot(self) -> Figure:
        """Observed against expected co-occurrence, for all pairs. Needs Matplotlib."""
        with extra("plot"):
            from linkassess._plots.links import excess_figure

        cells = Cells.joined(self._observation.spans())
        observed, pairs = cells.counts.astype(float), cells.pairs.astype(float)
        return excess_figure(self._null.expected(cells), observed, pairs)

    def plot_backbone(self, **options: Any) -> Figure:
        """`backbone` with these options as a matrix of z, for up to 60 nodes. Needs Matplotlib."""
        return self._plot_backbone(self._space.labels, _criteria(options))

    def plot_null(self, a: Hashable, b: Hashable) -> Figure:
        """One pair's `null` distribution, with its observed count. Needs Matplotlib."""
        with extra("plot"):
            from linkassess._plots.links import null_figure

        return null_figure(self.null(a, b), self.score([(a, b)]).astype(object).iloc[0])

    def save(self, path: Destination) -> None:
        """Write the graph, the settings and the tallies to one file, which `load` opens."""
        from linkassess._links.storage import save

        save(self, path)

    def __repr__(self) -> str:
        pairs = f"{self.n_pairs:,} co-occurring pairs among {self._space.describe()}"
        return f"<Assessment: {pairs}, {self._diagnostics.samples:,} samples>"

    def _repr_html_(self) -> str:
        settings = pd.DataFrame([asdict(self._diagnostics)]).dropna(axis=1).to_html(index=False)
        return f"<p><b>{html.escape(repr(self)[1:-1])}</b></p>{settings}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Assessment, (self._null, self._schedule, self._diagnostics, self._effort)

    @property
    def _ranking(self) -> _core.Ranking:
        return self._null.ranking

    def _verdict(self, criteria: Criteria) -> Verdict:
        """The last one is kept, since a table, its summary and its undecided pairs go together."""
        verdict = self._last_verdict
        if verdict is None or verdict.criteria != criteria:
            # More samples need the room.
            verdict = self._last_verdict = None
            samples = self._diagnostics.samples
            verdict = decide(self._null, self._schedule, samples, criteria, self._effort)
            self._last_verdict = verdict
        return verdict

    def _write_backbone(self, path: Destination, names: Labels, criteria: Criteria) -> None:
        if format_of(as_path(path)) not in (".graphml", ".xml"):
            raise InputError(f"{path}: the name of a GraphML file must end in .graphml or .xml")
        pairs, table = self._verdict(criteria).backbone(self._effort)
        columns = table.drop(columns=["source", "target"])
        summary = self.summary(**asdict(criteria))
        from linkassess._formats.graphml import write_plain
        from linkassess._formats.labels import as_text

        plain = Plain(as_text(self._space.labels), pairs[:, 0], pairs[:, 1], False, None)
        with opened_whole(path, [self.graph._origin]) as file:
            write_plain(file, plain, names.map(str), columns, summary)

    def _plot_backbone(self, names: Labels, criteria: Criteria) -> Figure:
        with extra("plot"):
            from linkassess._plots.backbone import backbone_figure

        pairs, table = self._verdict(criteria).backbone(self._effort)
        return backbone_figure(pairs, table["z"].to_numpy(), names)

    def _chunks(self, size: int) -> Iterator[pd.DataFrame]:
        groups = np.full(self._observation.n_cells, _core.LEFT_OUT, np.uint32)
        for span in self._observation.spans():
            groups[span.numbers[span.counts > 0]] = 0
        n_nodes, core = len(self._space.labels), self._observation.core
        # A node has fewer partners than there are nodes.
        step = max(1, max(size, 1_000_000) // max(n_nodes, 1))
        for start in range(0, n_nodes, step):
            stop = min(start + step, n_nodes)
            pairs, cells = core.best_pairs(
                groups, start, stop, self.n_pairs, self._effort.resources()
            )
            for rows in (slice(row, row + size) for row in range(0, len(pairs), size)):
                yield pair_table(self._null, pairs[rows], Cells.of(cells).picked(rows))

    def _cells_of(self, pairs: Nodes) -> Cells:
        return self._observation.cells_of(pairs, self._effort)


def _criteria(options: dict[str, Any]) -> Criteria:
    for name in options:
        check_choice("an option", name, Criteria.__dataclass_fields__)
    return Criteria(**options)
