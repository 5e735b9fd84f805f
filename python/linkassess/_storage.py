"""An assessment as one file, without pickle. docs/formats.md describes the format."""

from __future__ import annotations

import json
import zipfile
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from linkassess import _core
from linkassess._assessment import Assessment, Diagnostics
from linkassess._errors import InputError, InputTypeError, opening
from linkassess._files import Destination, as_path, written_whole
from linkassess._graph import BipartiteGraph, Graph
from linkassess._labels import Labels
from linkassess._null import PooledNull, Tally
from linkassess._observed import Observation
from linkassess._pairs import PairSpace
from linkassess._resources import Effort, key_from
from linkassess._schedule import Schedule

FORMAT = "linkassess assessment"
VERSION = 1


def save(result: Assessment, path: Destination) -> None:
    graph = result.graph
    about = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": _core.VERSION,
        "side": result.side,
        "diagnostics": asdict(result.diagnostics),
    }
    counts = {"sources": graph._ends[0], "targets": graph._ends[1], **result._null.tally._asdict()}
    arrays = {name: a.astype(np.min_scalar_type(a.max(initial=0))) for name, a in counts.items()}
    arrays["about"] = _as_array(json.dumps(about).encode())
    for end, labels in enumerate(graph._sides()):
        arrays |= _encoded(f"labels{end}", labels)
    with written_whole(path, [graph._origin]) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def load(
    path: Destination, *, workers: int | None = None, progress: bool | None = None
) -> Assessment:
    """Open a file that `Assessment.save` wrote. Its queries use `workers` and `progress`."""
    effort = Effort(workers, progress)
    with opening(str(path)), as_path(path).open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                about = json.loads(arrays["about"].tobytes())
                if about["format"] == FORMAT and about["version"] <= VERSION:
                    return _restored(about, arrays, effort)
                is_newer = about["format"] == FORMAT
        except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError, RuntimeError):
            is_newer = False
    if is_newer:
        raise InputError(f"{path}: a newer linkassess wrote this file; upgrade to open it")
    raise InputError(f"{path}: this is not a saved assessment, or it is damaged or cut short")


def _restored(about: dict[str, Any], arrays: Any, effort: Effort) -> Assessment:
    sources, targets = (arrays[name].astype(np.uint32) for name in ("sources", "targets"))
    labels = _decoded("labels0", arrays)
    graph: BipartiteGraph | Graph
    if about["side"] is None:
        graph = Graph(sources, targets, labels)
    else:
        graph = BipartiteGraph((sources, labels), (targets, _decoded("labels1", arrays)))
    observation = Observation(PairSpace(graph, about["side"] or "left"), effort)

    tally = Tally(*(arrays[field].astype(np.uint64) for field in Tally._fields))
    n_pools, n_cells = len(observation.pool_starts), len(observation.counts)
    if [field.shape for field in tally] != [(n_pools,)] * 3 + [(n_cells,)] * 2:
        raise ValueError("the tally is of another graph")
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
