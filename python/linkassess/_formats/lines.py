"""Writes many lines of one pattern, with no loop over them."""

from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from linkassess._arrays import starts_of
from linkassess._labels import Nodes
from linkassess._reading.cells import Text, as_text_array

# So that they are put together in the cache.
LINES_A_WRITE = 2**14


class Picked(NamedTuple):
    """For each line, the text of one node."""

    texts: Text
    nodes: Nodes


def write_lines(file: BinaryIO, n_lines: int, *parts: str | Picked | Any) -> None:
    """A part is the same text in every line, a `Picked`, or an array with a value for each line."""
    own = [part.texts if isinstance(part, Picked) else part for part in parts]
    distinct = {id(values): values for values in own}
    pieces = [as_text_array([v] if isinstance(v, str) else v) for v in distinct.values()]
    starts = dict(zip(distinct, starts_of(np.array(list(map(len, pieces)))), strict=True))
    firsts, texts = [starts[id(values)] for values in own], pa.concat_arrays(pieces)
    # The places of a text that never changes are filled in once.
    places = np.tile(firsts, (min(n_lines, LINES_A_WRITE), 1))
    for start in range(0, n_lines, LINES_A_WRITE):
        stop = min(start + LINES_A_WRITE, n_lines)
        for column, first, part in zip(places[: stop - start].T, firsts, parts, strict=True):
            if isinstance(part, Picked):
                np.add(part.nodes[start:stop], first, out=column)
            elif not isinstance(part, str):
                column[:] = np.arange(first + start, first + stop)
        # Arrow holds texts end to end.
        _, offsets, characters = (lines := texts.take(places[: stop - start].ravel())).buffers()
        file.write(characters[: np.frombuffer(offsets, np.int64)[len(lines)]])
