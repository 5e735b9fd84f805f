"""The names that `--labels` shows in place of ids."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._errors import InputError, UnknownNodeError, first
from linkassess._graph import BipartiteGraph
from linkassess._labels import Labels, place_of
from linkassess._reading.file import File
from linkassess._reading.rows import Rows

NAME_HEADERS = ("name", "title", "label")


@dataclass(frozen=True)
class Names:
    path: str | None
    # Ids are text here, whatever the graph made of them.
    by_id: pd.Series[str]

    @staticmethod
    def read(path: str | None, encoding: str) -> Names:
        """Ids stand in the first column. A header is an id that nothing has."""
        if path is None:
            return Names(None, pd.Series([], dtype=str))
        rows = Rows.read(File.read(path, encoding), None)
        if rows.widths.max() < 2:
            raise rows.error(0, f"{rows.quoted(0)} is one column, but ids and names need two")
        rows.check_widths()
        header = [cell.casefold() for cell in rows.row(rows.titles())]
        named = (header.index(word, 1) for word in NAME_HEADERS if word in header[1:])
        columns = {"id": 0, "name": next(named, 1)}
        table = pd.DataFrame({role: rows.column(at).to_pandas() for role, at in columns.items()})
        table = table[table["name"] != ""].drop_duplicates()
        if (at := first(table["id"].duplicated())) is not None:
            problem = f"the id {table['id'].iloc[at]!r} already has another name"
            raise rows.error(table.index[at], problem)
        return Names(path, table.set_index("id")["name"])

    def for_nodes(self, ids: Labels) -> Names:
        """Those of some nodes, of which at least one must have a name."""
        if self.path is None:
            return self
        by_id = self.by_id.iloc[self._places_of(ids)]
        if len(ids) and by_id.empty:
            raise InputError(f"{self.path}: its first column has none of the ids, such as {ids[0]}")
        return Names(self.path, by_id)

    def refuse_other_side(self, graph: BipartiteGraph) -> None:
        """Two sides may share ids, so that names of the right nodes would go to the left ones."""
        if self.path is None:
            return
        left, right = (len(self._places_of(ids)) for ids in graph._sides())
        if right >= left and right * graph.n_left > left * graph.n_right:
            raise InputError(
                f"{self.path}: it names {right:,} of {graph.n_right:,} right nodes, but only "
                f"{left:,} of {graph.n_left:,} left ones; say whose pairs, with --side or --left"
            )

    def find(self, text: str, ids: Labels, side: str | None) -> Hashable:
        """The node with this id, or else the only one with this name."""
        found = ids[ids.astype(str) == text]
        if found.empty:
            found = ids[ids.astype(str).isin(self.by_id.index[self.by_id == text])]
        if found.empty:
            raise UnknownNodeError(f"there is no node {text!r} {place_of(side)}")
        if len(found) > 1:
            raise InputError(f"the nodes {found.tolist()} are all named {text!r}; give one's id")
        node: Hashable = found[0]
        return node

    def of(self, ids: Labels) -> Labels:
        """An id without a name stays, and follows a name that several have."""
        if self.path is None:
            return ids
        texts, by_id = ids.astype(str), self.by_id
        by_id = by_id.mask(by_id.duplicated(keep=False), by_id + " (" + by_id.index + ")")
        names = pd.Index(by_id.reindex(texts))
        return names.where(names.notna(), texts)

    def _places_of(self, ids: Labels) -> NDArray[np.intp]:
        """Of the ids that have a name."""
        places = self.by_id.index.get_indexer(ids.astype(str))
        return np.unique(places[places >= 0])

    def apply(
        self, table: pd.DataFrame, ends: Iterable[str] = ("source", "target")
    ) -> pd.DataFrame:
        return table.assign(**{end: self.of(pd.Index(table[end])) for end in ends})
