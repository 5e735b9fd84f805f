"""An assessment as one file, without pickle. docs/formats.md describes the format."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from linkassess._errors import InputTypeError
from linkassess._files import Destination
from linkassess._graph import BipartiteGraph, Graph
from linkassess._labels import Labels
from linkassess._links.archive import Archive, tally_arrays, tally_from
from linkassess._links.null import PooledNull
from linkassess._links.observed import Observation
from linkassess._links.pairs import PairSpace
from linkassess._links.result import Assessment, Diagnostics
from linkassess._links.schedule import Schedule
from linkassess._resources import Effort, key_from

ARCHIVE = Archive("linkassess assessment", 1, "a saved assessment")


def save(result: Assessment, path: Destination) -> None:
    graph = result.graph
    arrays = {"sources": graph._ends[0], "targets": graph._ends[1]}
    arrays |= tally_arrays(result._null.tally)
    for end, labels in enumerate(graph._sides()):
        arrays |= _encoded(f"labels{end}", labels)
    about = {"side": result.side, "diagnostics": asdict(result.diagnostics)}
    ARCHIVE.write(path, about, arrays, [graph._origin])


def load(
    path: Destination, *, workers: int | None = None, progress: bool | None = None
) -> Assessment:
    """Open a file that `Assessment.save` wrote. Its queries use `workers` and `progress`."""
    effort = Effort(workers, progress)
    with ARCHIVE.opened(path) as (about, arrays):
        return _restored(about, arrays, effort)


def _restored(about: dict[str, Any], arrays: Any, effort: Effort) -> Assessment:
    sources, targets = (arrays[name].astype(np.uint32) for name in ("sources", "targets"))
    labels = _decoded("labels0", arrays)
    graph: BipartiteGraph | Graph
    if about["side"] is None:
        graph = Graph(sources, targets, labels)
    else:
        graph = BipartiteGraph((sources, labels), (targets, _decoded("labels1", arrays)))
    observation = Observation(PairSpace(graph, about["side"] or "left", effort), effort)
    tally = tally_from(arrays, observation.core)
    run = Diagnostics(**about["diagnostics"])
    schedule = Schedule(run.method, key_from(run.seed), run.burn_in, run.thinning, run.batch)
    return Assessment(PooledNull(observation, tally), schedule, run, effort)


def _encoded(name: str, labels: Labels) -> dict[str, NDArray[Any]]:
    """Arrow keeps a column's type. JSON keeps mixed types and tuples, which Arrow cannot."""
    if labels.dtype == object and labels.inferred_type not in ("date", "time", "bytes", "decimal"):
        return {f"{name}.json": _as_array(json.dumps(labels.tolist(), default=_plain).encode())}
    try:
        table, sink = pa.Table.from_pandas(pd.DataFrame({"label": labels})), pa.BufferOutputStream()
    except pa.ArrowException:
        raise InputTypeError(f"labels of the type {labels.dtype} cannot be saved") from None
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return {f"{name}.arrow": _as_array(sink.getvalue())}


def _decoded(name: str, arrays: Any) -> Labels:
    labels: Labels
    if f"{name}.json" in arrays:
        values = map(_with_tuples, json.loads(arrays[f"{name}.json"].tobytes()))
        labels = pd.Index(list(values), dtype=object, tupleize_cols=False)
    else:
        labels = pd.Index(
            pa.ipc.open_stream(arrays[f"{name}.arrow"].tobytes()).read_pandas()["label"]
        )
    return labels.rename(None)


def _plain(label: object) -> object:
    if isinstance(label, np.number | np.bool_):
        return label.item()
    raise InputTypeError(
        f"the label {label!r} cannot be saved; use text, numbers or tuples of them"
    )


def _with_tuples(value: object) -> object:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _as_array(data: Any) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8)
