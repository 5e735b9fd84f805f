"""The names that `--labels` shows in place of ids."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import pandas as pd

from linkassess._errors import InputError, UnknownNodeError, first
from linkassess._labels import Labels, place_of
from linkassess._reading.file import File
from linkassess._reading.rows import Rows


@dataclass(frozen=True)
class Names:
    path: str | None
    # Ids are text here, whatever the graph made of them.
    by_id: pd.Series[str]

    @staticmethod
    def read(path: str | None, encoding: str) -> Names:
        """Read ids and names from the first two columns. A header is an id that nothing has."""
        if path is None:
            return Names(None, pd.Series([], dtype=str))
        rows = Rows.read(File.read(path, encoding), None)
        if rows.widths.max() < 2:
            raise rows.error(0, f"{rows.quoted(0)} is one column, but ids and names need two")
        rows.check_widths()
        table = pd.DataFrame({"id": rows.column(0).to_pandas(), "name": rows.column(1).to_pandas()})
        table = table[table["name"] != ""].drop_duplicates()
        if (at := first(table["id"].duplicated())) is not None:
            problem = f"the id {table['id'].iloc[at]!r} already has another name"
            raise rows.error(table.index[at], problem)
        return Names(path, table.set_index("id")["name"])

    def check(self, ids: Labels) -> None:
        if self.path and len(ids) and not ids.astype(str).isin(self.by_id.index).any():
            raise InputError(f"{self.path}: its first column has none of the ids, such as {ids[0]}")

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
        """An id without a name stays."""
        if self.path is None:
            return ids
        texts = ids.astype(str)
        names = pd.Index(self.by_id.reindex(texts))
        return names.where(names.notna(), texts)

    def apply(
        self, table: pd.DataFrame, ends: Iterable[str] = ("source", "target")
    ) -> pd.DataFrame:
        return table.assign(**{end: self.of(pd.Index(table[end])) for end in ends})
