"""Arrays of cells, as labels and as numbers."""

from contextlib import suppress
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

# Exactly the texts that an integer prints as, so `007` and `+7` stay apart from `7`.
PLAIN_INTEGER = r"^(0|-?[1-9][0-9]*)$"
NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"


def as_mask(flags: Any) -> Mask:
    mask: Mask = flags.to_numpy(zero_copy_only=False)
    return mask


def is_empty(cells: Text) -> Mask:
    return as_mask(pc.equal(pc.binary_length(cells), 0))


def all_integers(cells: Text) -> bool:
    return bool(as_mask(pc.match_substring_regex(cells, r"^[-+]?[0-9]+$")).all())


def to_labels(cells: Text) -> Labels:
    """Integers if every cell is a plain one that fits in 64 bits, and otherwise the text."""
    if as_mask(pc.match_substring_regex(cells, PLAIN_INTEGER)).all():
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.int64())
    labels: Labels = pd.Index(cells.to_pandas())
    return labels


def to_nodes(cells: Text) -> tuple[Nodes, Labels]:
    """The node of each cell, and the sorted labels of the nodes."""
    encoded = cells.dictionary_encode()
    # An accent may be saved as part of its letter or after it. The first spelling stands for both.
    composed = pc.utf8_normalize(encoded.dictionary, "NFC")
    spellings = encoded.dictionary.take(pc.index_in(composed, composed))
    (nodes,), labels = number("labels", to_labels(spellings))
    return nodes[encoded.indices.to_numpy()], labels


def to_numbers(cells: Text, sep: str) -> NDArray[np.float64]:
    """The value of each cell, or NaN where it is no number."""
    encoded = cells.dictionary_encode()
    texts = encoded.dictionary
    if sep == ";":
        texts = pc.replace_substring(texts, ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(texts, NUMBER), texts, None).cast(pa.float64())
    values: NDArray[np.float64] = numbers.take(encoded.indices).to_numpy(zero_copy_only=False)
    return values
