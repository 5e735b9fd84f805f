"""A list of edges in pieces that tasks can read alone, with a 64-bit key for each label."""

from __future__ import annotations

import codecs
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from math import ceil
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linkassess._arrays import cut_every
from linkassess._errors import InputError, first
from linkassess._files import COMPRESSORS, check_parts_alike, files_in, format_of
from linkassess._formats import parquet
from linkassess._labels import Labels
from linkassess._reading.cells import as_mask
from linkassess._reading.file import (
    SIGNATURE_BYTES,
    File,
    packing_of,
    refuse_other_formats,
    unpacking,
)
from linkassess._reading.lookalikes import WHOLE_FRACTION
from linkassess._reading.request import Request
from linkassess._reading.table import read_text

Keys: TypeAlias = NDArray[np.unsignedinteger[Any]]
Edges: TypeAlias = tuple[Keys, Keys]

EDGES_A_CHUNK, SAMPLED_ROWS = 2**22, 1000
BYTES_A_CHUNK, HEAD_BYTES, LONGEST_LINE = 2**26, 2**19, 2**20
# Text is about so many times as large once it is unpacked.
PACKING = 3.5


@dataclass(frozen=True)
class ParquetPiece:
    path: Path
    groups: range
    first_row: int
    n_edges: int
    has_small_keys: bool

    def chunks(self, request: Request) -> Iterator[Edges]:
        name, row = str(self.path), self.first_row
        with parquet.opened(self.path) as file:
            columns = parquet.Columns.of(name, file, request)
            for batch in file.iter_batches(
                EDGES_A_CHUNK, self.groups, list(columns.names.values()), use_threads=False
            ):
                sources, targets = columns.ends(pa.table(batch), row)
                yield keys_of(name, sources), keys_of(name, targets)
                row += len(batch)


@dataclass(frozen=True)
class TextPiece:
    """The lines that begin within some bytes of a file; or all of a packed one."""

    path: Path
    start: int
    stop: int | None
    n_edges: int
    has_small_keys: bool

    def chunks(self, request: Request) -> Iterator[Edges]:
        """Each is read below the file's first lines, which settle its separator and its header as
        for the whole file. Their edges are then repeats."""
        with unpacking(str(self.path)), _opened(self.path) as stream:
            head, start = _lines(stream, HEAD_BYTES), self.start
            if start:
                stream.seek(start - 1)
                _lines(stream, 1)
            while True:
                start = stream.tell()
                size = BYTES_A_CHUNK if self.stop is None else max(self.stop - start, 0)
                lines = _lines(stream, size)
                place = f" (its first lines, then from byte {start:,})" * (start > len(head))
                yield _edges_in(
                    File(f"{self.path}{place}", None, head + lines, request.encoding), request
                )
                if self.stop is not None or len(lines) < size:
                    return


Piece: TypeAlias = ParquetPiece | TextPiece


def pieces_of(path: Path, request: Request) -> list[Piece]:
    """Of a file, or of all files in a folder. Their starts are read, so most mistakes show here."""
    files = files_in(path) if path.is_dir() else [path]
    check_parts_alike(str(path), {file.name: [format_of(file)] for file in files if file.suffix})
    starts = {file: start for file in files if (start := _start_of(file, request.encoding)).data}
    if starts:
        # A part with no more than the first line of another adds nothing, be that a header or not.
        fullest = max(starts, key=lambda file: len(starts[file].data))
        top = starts[fullest].data.splitlines()[:1]
        starts = {f: s for f, s in starts.items() if f == fullest or s.data.splitlines() != top}

    pieces: list[Piece] = []
    forms = {}
    for file, start in starts.items():
        cut = _parquet_pieces if start.format() == "parquet" else _text_pieces
        names, more = cut(file, request)
        forms[file.name] = names
        pieces += more
    check_parts_alike(str(path), forms)
    if not any(piece.n_edges for piece in pieces):
        raise InputError(f"{path}: there is no data")
    return pieces


def _start_of(path: Path, encoding: str) -> File:
    with unpacking(str(path)):
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path}: this must be a file, since it is read more than once")
        refuse_other_formats(path)
        with _opened(path) as stream:
            start = File(str(path), path, stream.read(SIGNATURE_BYTES), encoding)
        kind, is_packed = start.format(), bool(_packing(path)) or path.suffix.lower() == ".zip"
    if kind != "text" and (kind != "parquet" or is_packed):
        way_out = "unpack it" if is_packed else f"this is {kind.title()}"
        raise InputError(f"{path}: only delimited text or Parquet is read in pieces; {way_out}")
    return start


def keys_of(name: str, labels: Labels) -> Keys:
    """An integer is its own key, also where it stands as text. Any other text is hashed."""
    if labels.dtype.kind in "iu":
        values = labels.to_numpy()
        is_small = values.min(initial=0) >= 0 and values.max(initial=0) < 2**32
        return values.astype(np.uint32 if is_small else np.uint64)
    if labels.inferred_type not in ("string", "empty"):
        raise InputError(f"{name}: labels must be integers or text, not {labels.inferred_type}")
    codes, distinct = labels.factorize()
    texts = pc.utf8_normalize(pa.array(distinct, pa.large_string()), "NFC")
    # No task sees whether another piece has the same id as an integer.
    if (at := first(as_mask(pc.match_substring_regex(texts, WHOLE_FRACTION)))) is not None:
        raise InputError(
            f"{name}: the id {texts[at]} is written as a fraction; save ids as integers"
        )
    keys: Keys = pd.util.hash_array(texts.to_numpy(zero_copy_only=False), categorize=False)
    is_integer = as_mask(pc.match_substring_regex(texts, "^(0|-?[1-9][0-9]{0,18})$"))
    integers = pc.cast(texts.filter(is_integer), pa.decimal128(19)).cast(pa.int64(), safe=False)
    keys[is_integer] = integers.to_numpy().view(np.uint64)
    return keys.take(codes)


def _parquet_pieces(path: Path, request: Request) -> tuple[list[str], list[Piece]]:
    with parquet.opened(path) as file:
        columns = parquet.Columns.of(str(path), file, request)
        names = list(columns.names.values())
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        is_small = True
        for batch in islice(file.iter_batches(SAMPLED_ROWS, columns=names), 1):
            ends = columns.ends(pa.table(batch), 0)
            is_small = all(keys_of(str(path), end).dtype == np.uint32 for end in ends)
    rows = [0, *accumulate(sizes)]
    return names, [
        ParquetPiece(
            path, groups, rows[groups.start], rows[groups.stop] - rows[groups.start], is_small
        )
        for groups in cut_every(EDGES_A_CHUNK, np.array(rows[:-1], np.int64))
    ]


def _text_pieces(path: Path, request: Request) -> tuple[list[str], list[Piece]]:
    if "\n".encode(request.encoding).removeprefix(codecs.BOM_UTF8) != b"\n":
        raise InputError(f"{path}: {request.encoding} cannot be read in pieces; save it as UTF-8")
    with unpacking(str(path)), _opened(path) as stream:
        head = File(str(path), None, _lines(stream, HEAD_BYTES), request.encoding)
    found = read_text(head, request)
    is_small = keys_of(head.name, found.graph._labels[0]).dtype == np.uint32
    size, edges_a_byte = path.stat().st_size, found.rows / len(head.data)
    if _packing(path):
        return found.header, [
            TextPiece(path, 0, None, ceil(PACKING * size * edges_a_byte), is_small)
        ]
    cuts = range(len(head.data) + BYTES_A_CHUNK, size, BYTES_A_CHUNK)
    return found.header, [
        TextPiece(path, start, stop, ceil((stop - start) * edges_a_byte), is_small)
        for start, stop in pairwise([0, *cuts, size])
    ]


def _edges_in(file: File, request: Request) -> Edges:
    graph = read_text(file, request).graph
    keys = keys_of(file.name, graph._labels[0])
    return keys[graph._ends[0]], keys[graph._ends[1]]


def _packing(path: Path) -> str:
    with path.open("rb") as file:
        return packing_of(file.read(SIGNATURE_BYTES))


def _opened(path: Path) -> IO[bytes]:
    stream: IO[bytes] = COMPRESSORS.get(_packing(path), open)(path, "rb")
    return stream


def _lines(stream: IO[bytes], size: int) -> bytes:
    """The next `size` bytes, and the rest of the line that they end in."""
    data = stream.read(size)
    if not data or data.endswith(b"\n"):
        return data
    rest = stream.readline(LONGEST_LINE)
    if len(rest) == LONGEST_LINE:
        raise ValueError(f"a line is longer than {LONGEST_LINE:,} bytes, or lines end in a bare CR")
    return data + rest
