"""Arrays of cells, as labels and as numbers."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linkassess._labels import Labels, Nodes, number

Text: TypeAlias = Any  # an Arrow array of strings; pyarrow has no type annotations
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

FIRST_CELLS, MANY_CELLS = 1000, 100_000
NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"


def as_mask(flags: Any) -> Mask:
    mask: Mask = flags.to_numpy(zero_copy_only=False)
    return mask


def as_text_array(values: Any) -> Text:
    """Integers or text, in one chunk."""
    cells = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)
    cells = cells.cast(pa.large_string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def is_empty(cells: Text) -> Mask:
    return as_mask(pc.equal(pc.binary_length(cells), 0))


def all_integers(cells: Text) -> bool:
    return bool(as_mask(pc.match_substring_regex(cells, r"^[-+]?[0-9]+$")).all())


def plain_integers(cells: Text) -> NDArray[np.int64] | None:
    """If each cell is exactly what an integer prints as, so `007` and `+7` stay apart from `7`."""
    try:
        # Arrow would cast on to the end after a failure.
        cells[:FIRST_CELLS].cast(pa.int64())
        values: NDArray[np.int64] = cells.cast(pa.int64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    # It also takes leading zeros and hexadecimals.
    starts_with_zero = pc.sum(pc.starts_with(cells, "0"), min_count=0).as_py()
    if starts_with_zero != pc.sum(pc.equal(cells, "0"), min_count=0).as_py():
        return None
    may_have_sign = values.min(initial=1) <= 0
    return None if may_have_sign and pc.any(pc.starts_with(cells, "-0")).as_py() else values


def to_labels(cells: Text) -> Labels:
    """Integers if every cell is a plain one that fits in 64 bits, and otherwise the text."""
    integers = plain_integers(cells)
    labels: Labels = pd.Index(cells.to_pandas() if integers is None else integers)
    return labels


def composed(cells: Text) -> Text:
    """An accent may be saved as part of its letter or after it. This has it as a part."""
    return pc.utf8_normalize(cells, "NFC") if pc.string_is_ascii(cells).false_count else cells


def to_nodes(*columns: Text) -> tuple[list[Nodes], Labels]:
    """The node of each cell in each column, and the sorted labels of all those nodes."""
    with ThreadPoolExecutor() as pool:
        integers = list(
            (pool.map if len(columns[0]) > MANY_CELLS else map)(plain_integers, columns)
        )
    indexes = [pd.Index(column, copy=False) for column in integers if column is not None]
    if len(indexes) == len(columns):
        return number("labels", *indexes)

    chunks = [
        chunk.cast(pa.large_string())
        for column in columns
        for chunk in getattr(column, "chunks", [column])
    ]
    encoded = pa.chunked_array(chunks, pa.large_string()).dictionary_encode()
    spellings = encoded.chunks[-1].dictionary
    if (alike := composed(spellings)) is not spellings:
        # The first spelling wins.
        spellings = spellings.take(pc.index_in(alike, alike))
    (nodes,), labels = number("labels", to_labels(spellings))
    in_order = np.concatenate([nodes[chunk.indices.to_numpy()] for chunk in encoded.chunks])
    return np.split(in_order, np.cumsum(list(map(len, columns[:-1])), dtype=int)), labels


def to_numbers(cells: Text, sep: str) -> NDArray[np.float64]:
    """The value of each cell, or NaN where it is no number."""
    if (integers := plain_integers(cells)) is not None:
        return integers.astype(float)
    encoded = (
        cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    ).dictionary_encode()
    texts = encoded.dictionary
    for word, digit in (("true", "1"), ("false", "0")):
        texts = pc.if_else(pc.equal(pc.ascii_lower(texts), word), digit, texts)
    if sep == ";":
        texts = pc.replace_substring(texts, ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(texts, NUMBER), texts, None).cast(pa.float64())
    values: NDArray[np.float64] = numbers.take(encoded.indices).to_numpy(zero_copy_only=False)
    return values
