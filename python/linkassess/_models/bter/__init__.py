"""Block two-level Erdős-Rényi graphs: any degree distribution, with any clustering by degree."""

from __future__ import annotations

import warnings
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._arrays import starts_of
from linkassess._errors import check_count, check_flag, check_type
from linkassess._graph import Graph
from linkassess._memory import check_memory
from linkassess._models.base import Model
from linkassess._models.bter.calibration import calibrated
from linkassess._models.bter.ideal import ideal_profile
from linkassess._models.bter.textbook import Textbook
from linkassess._models.degrees import ByDegree, Profile, check_fit
from linkassess._models.plan import Rows
from linkassess._resources import Effort
from linkassess._triangles.undirected import CountedClustering

# Smaller graphs differ more by chance than by any miss of the calibration.
LEAST_NODES_FOR_WARNING = 100
BYTES_A_LISTED_NODE, BYTES_A_CANDIDATE = 50, 16


class BTER(Model[Graph]):
    """Undirected graphs of dense blocks, linked at random, with given degrees and clustering.

    Parameters
    ----------
    degree_counts
        The number of nodes of each degree: a mapping, a Series, or a sequence from degree 0 on.
    clustering
        Their mean clustering, in the same form, or one number for all degrees.
    calibrate
        Whether to tune the blocks and the links between them until the graphs have these degrees
        and this clustering. ``False`` is the published model, which misses both.

    Examples
    --------
    >>> model = BTER({2: 6}, 1.0)
    >>> model.generate(rng=1, shuffle=False).edges().to_numpy().tolist()
    [[0, 1], [0, 2], [1, 2], [3, 4], [3, 5], [4, 5]]
    """

    _graph_type = Graph

    def __init__(
        self, degree_counts: ByDegree, clustering: ByDegree | float, *, calibrate: bool = True
    ) -> None:
        check_flag("calibrate", calibrate)
        profile = Profile.of(("degree_counts", "clustering"), degree_counts, clustering)
        check_fit(profile.degrees, int(profile.nodes[profile.degrees > 0].sum()) - 1)
        self._profile, self.calibrate = profile, bool(calibrate)
        self._layout = layout = calibrated(profile) if calibrate else Textbook(profile)
        self._sizes, self._draws = (layout.n_nodes, layout.n_nodes), layout.draws
        self._bytes_a_node = BYTES_A_CANDIDATE * bool(layout.candidates)
        if profile.n_nodes >= LEAST_NODES_FOR_WARNING and (shortfall := layout.shortfall()):
            message = (
                f"BTER cannot meet these degrees and this clustering: it will give {shortfall}"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    @classmethod
    def fit(
        cls,
        graph: Graph,
        *,
        calibrate: bool = True,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """The model with the degree counts of `graph`, and its exact clustering by degree."""
        check_type("graph", graph, Graph)
        counted = CountedClustering(graph, Effort(workers, progress))
        model = cls(counted._nodes_by_degree(), counted._exact_by_degree(), calibrate=calibrate)
        return model._sparing(graph)

    @classmethod
    def ideal(
        cls,
        *,
        n_nodes: int,
        mean_degree: float,
        max_degree: int,
        max_clustering: float = 0.9,
        transitivity: float,
        distribution: Literal["lognormal", "powerlaw"] = "lognormal",
    ) -> Self:
        """A model from a few numbers. If they cannot be had together, an error says why.

        Nodes want degrees from 1 to `max_degree`, by a generalised log-normal `distribution` or a
        power law. Clustering is `max_clustering` at degree 2, and falls exponentially from there.
        """
        profile = ideal_profile(
            n_nodes, mean_degree, max_degree, max_clustering, transitivity, distribution
        )
        # Only the mean degree and the transitivity were asked for, and those have been checked.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return cls(*profile.scaled(1))

    def scaled(self, factor: float) -> Self:
        """The same degree distribution and clustering, with `factor` times as many nodes."""
        return type(self)(*self._profile.scaled(factor), calibrate=self.calibrate)._sparing(self)

    @property
    def by_degree(self) -> pd.DataFrame:
        """The `nodes` and the `clustering` that were asked for."""
        return self._profile.table("clustering")

    def blocks(self, *, rng: int, shuffle: bool | None = None) -> pd.Series[int]:
        """The block of each node of `generate` with the same seed and `shuffle`, by label.

        A node that is in no block with edges is left out. For a ground truth, pass the index and
        the values to `GroundTruth.from_groups`.
        """
        seed = check_count("rng", rng, least=0)
        needed = BYTES_A_LISTED_NODE * self._sizes[0]
        check_memory(f"listing {self._sizes[0]:,} nodes", needed, "ask for a smaller graph")
        firsts, sizes, blocks = self._layout.blocks().T
        members = sizes * blocks
        nodes = np.arange(members.sum()) + (firsts - starts_of(members)).repeat(members)
        generator = _core.Generator(self._plan(seed, shuffle))
        names = generator.names(0, self._sizes[0], Effort().resources())
        labels = pd.Index(names[nodes].astype(np.int64), name="node")
        numbers = np.arange(blocks.sum()).repeat(sizes.repeat(blocks))
        by_label: pd.Series[Any] = pd.Series(numbers, labels, name="block").sort_index()
        return by_label

    def _finished(self, graph: Graph, generator: _core.Generator, effort: Effort) -> Graph:
        """Without the candidates for degree 1 that got no edge. The others keep their labels."""
        if not (candidates := self._layout.candidates):
            return graph
        resources = effort.resources()
        spare = generator.names(candidates.start, candidates.stop, resources)
        labels = pd.Index(
            _core.prune(graph.n_nodes, spare, graph._ends, resources).astype(np.int64)
        )
        return Graph._from_sorted(graph._ends, (labels, labels))

    def __repr__(self) -> str:
        sizes = f"{self._profile.n_nodes:,} nodes, about {self._profile.n_ends // 2:,} edges"
        return f"<BTER: {sizes}{'' if self.calibrate else ', not calibrated'}>"

    def _model(self, key: int) -> Rows:
        return self._layout.rows()

    def _parameters(self) -> dict[str, Any]:
        return self._profile.stored() | {"calibrate": self.calibrate}

    @classmethod
    def _restored(cls, parameters: dict[str, Any]) -> Self:
        return cls(*Profile.restored(parameters), calibrate=parameters["calibrate"])
