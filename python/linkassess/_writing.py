"""Files that appear whole or not at all, and GraphML."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from linkassess._errors import FileError, InputError, InputTypeError, first
from linkassess._labels import Labels, Nodes

Destination: TypeAlias = str | os.PathLike[str]

GRAPHML_TYPES = {"b": "boolean", "i": "long", "f": "double"}
NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
EDGES_A_WRITE = 100_000


def as_path(path: Destination) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"path must be a file's path, not {type(path).__name__}")
    return Path(path).expanduser()


@contextmanager
def written_whole(path: Destination) -> Iterator[Path]:
    """A draft that replaces `path` once it is complete. If interrupted, what was there stays."""
    target = Path(os.path.realpath(as_path(path)))
    if os.fspath(path).endswith(os.sep) or (target.exists() and not target.is_file()):
        raise FileError(f"{path}: this is a folder, a pipe or a device, and not a file")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".linkassess-") as folder:
            draft = Path(folder, as_path(path).name)
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}") from None


def write_graphml(
    path: Destination,
    labels: Labels,
    names: Labels,
    edges: Nodes,
    columns: pd.DataFrame,
    description: str,
) -> None:
    """An undirected graph with a row of `columns` for each edge. Nodes show their `names`."""
    # It imports urllib's client, which no other call should wait for.
    from xml.sax.saxutils import escape, quoteattr

    if as_path(path).suffix.lower() not in (".graphml", ".xml"):
        raise InputError(f"{path}: the name of a GraphML file must end in .graphml or .xml")
    texts = labels.astype(str)
    if texts.has_duplicates:
        raise InputError(
            f"two labels read {texts[texts.duplicated()][0]!r}, but GraphML ids are text"
        )
    for shown in (texts, names.astype(str)):
        if (at := first(shown.str.contains(NOT_XML))) is not None:
            raise InputError(f"the label {shown[at]!r} has a character that XML cannot hold")
    ids = pd.Series(texts.map(quoteattr), dtype=str)

    # Gephi shows a node's `label`, and Cytoscape its `name`.
    keys = {"label": ("node", "string"), "name": ("node", "string")}
    keys |= {name: ("edge", GRAPHML_TYPES[columns[name].dtype.kind]) for name in columns.columns}
    with written_whole(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for name, (owner, kind) in keys.items():
            file.write(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n')
        file.write(f'<graph edgedefault="undirected">\n<desc>{escape(description)}</desc>\n')
        shown_as = pd.Series(
            names.astype(str).map(lambda name: escape(name, {"\r": "&#13;"})), dtype=str
        )
        data = '<data key="label">' + shown_as + '</data><data key="name">' + shown_as + "</data>"
        file.writelines("<node id=" + ids + ">" + data + "</node>\n")
        for start in range(0, len(edges), EDGES_A_WRITE):
            rows = slice(start, start + EDGES_A_WRITE)
            source, target = (
                ids.take(ends).reset_index(drop=True) for ends in edges[rows].T.astype(np.intp)
            )
            lines = "<edge source=" + source + " target=" + target + ">"
            for key, values in columns.iloc[rows].reset_index(drop=True).items():
                lines += f'<data key="{key}">' + values.astype(str).str.lower() + "</data>"
            file.writelines(lines + "</edge>\n")
        file.write("</graph>\n</graphml>\n")
