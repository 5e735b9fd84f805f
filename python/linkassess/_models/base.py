"""What all models share: generating, and their file. docs/formats.md describes that."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import pandas as pd

from linkassess import _core
from linkassess._errors import InputError, TooLargeError, check_flag, check_version, opening
from linkassess._files import Destination, as_path, written_whole
from linkassess._graph.base import BYTES_TO_SORT, LabelledGraph, check_nodes
from linkassess._labels import Nodes
from linkassess._memory import check_memory
from linkassess._models.plan import Levels, Plan, Rows
from linkassess._resources import Effort, RandomSource, key_from, seed_from

G = TypeVar("G", bound=LabelledGraph)

FORMAT = "linkassess model"
VERSION = 1
TO_FILES = "write them to a folder with distributed.generate (-o FOLDER)"

_MODELS: dict[str, type[Model[Any]]] = {}


class Model(ABC, Generic[G]):
    """A random graph. Build one from parameters or `fit` it to a graph, then `generate`."""

    _graph_type: type[G]
    _shuffles: ClassVar[bool] = True
    # The nodes on each side, and about how many edges are drawn.
    _sizes: tuple[int, int]
    _draws: float
    _bytes_a_node = 0
    # The file of the graph that it was fitted to, which no output may replace.
    _origin: Path | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _MODELS.setdefault(cls.__name__, cls)

    def generate(
        self,
        *,
        rng: RandomSource = None,
        shuffle: bool | None = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> G:
        """Draw a graph, with its nodes labelled from 0.

        Parameters
        ----------
        rng
            A seed or a NumPy generator. One seed gives one graph, for any `workers`.
        shuffle
            Whether to number the nodes at random, so that a label tells nothing of its node. By
            default yes, except in the two Chung-Lu models, which keep the order of their degrees.
        workers
            The number of threads. ``None`` or -1 uses all usable cores.
        progress
            Whether to show a bar. By default, only on a terminal or in a notebook.
        """
        check_nodes(max(self._sizes), self._bytes_a_node)
        effort, draws = Effort(workers, progress), round(self._draws)
        if draws > (most := self._graph_type._most_edges()):
            raise TooLargeError(f"the number of edges, {draws:,}, is past {most:,}; {TO_FILES}")
        check_memory(f"drawing {draws:,} edges", BYTES_TO_SORT * draws, TO_FILES)
        generator = _core.Generator(self._plan(seed_from(rng), shuffle))
        with effort.bar("Generating", "edges", draws) as resources:
            ends = generator.edges(0, generator.units(), resources)
        labels = pd.RangeIndex(self._sizes[0]), pd.RangeIndex(self._sizes[1])
        graph = self._finished(self._graph_type._from_sorted(ends, labels), generator, effort)
        graph._origin = self._origin
        return graph

    def save(self, path: Destination) -> None:
        """Write the parameters as JSON, for `load_model`. The file has no labels and no edges."""
        name = next(cls.__name__ for cls in type(self).__mro__ if Model in cls.__bases__)
        about = {"format": FORMAT, "version": VERSION, "model": name}
        with written_whole(path, [self._origin]) as draft:
            text = json.dumps(about | {"parameters": self._parameters()}, separators=(",", ":"))
            draft.write_text(text + "\n", encoding="utf-8")

    def __repr__(self) -> str:
        sizes = self._sizes if self._graph_type._kind == "bipartite" else self._sizes[:1]
        nodes = " + ".join(f"{size:,}" for size in sizes)
        return f"<{type(self).__name__}: {nodes} nodes, about {self._n_edges():,.0f} edges>"

    def _sparing(self, source: LabelledGraph | Model[Any]) -> Self:
        self._origin = source._origin
        return self

    def _plan(self, seed: int, shuffle: bool | None) -> Plan:
        check_flag("shuffle", shuffle)
        key, shuffle = key_from(seed), self._shuffles if shuffle is None else shuffle
        kind, naming = self._graph_type._kind, shuffle or self._order
        return Plan(kind, self._sizes, round(self._draws), self._model(key), naming, key)

    def _finished(self, graph: G, generator: _core.Generator, effort: Effort) -> G:
        return graph

    def _n_edges(self) -> float:
        return self._draws

    @cached_property
    def _order(self) -> Nodes | bool:
        """The label of each of the model's nodes if they are not shuffled, unless it is its own."""
        return False

    @abstractmethod
    def _model(self, key: int) -> Rows | Levels: ...

    @abstractmethod
    def _parameters(self) -> dict[str, Any]: ...

    @classmethod
    def _restored(cls, parameters: dict[str, Any]) -> Model[G]:
        return cls(**parameters)


def load_model(path: Destination) -> Model[Any]:
    """Open a file that a model's `save` wrote."""
    with opening(str(path)):
        text = as_path(path).read_bytes()
    try:
        about = json.loads(text)
        if about["format"] != FORMAT:
            raise KeyError("format")
        check_version(about["version"], VERSION)
        return _MODELS[about["model"]]._restored(about["parameters"])
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f"{path}: this is not a saved model, or it is damaged") from None
