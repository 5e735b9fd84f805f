"""The container of saved results and checkpoints: an .npz file with a note in JSON, no pickle."""

import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkassess import _core
from linkassess._errors import InputError, LinkAssessError, check_version, opening
from linkassess._files import Destination, as_path, written_whole
from linkassess._links.tally import Tally


@dataclass(frozen=True)
class Archive:
    """One format of such files."""

    name: str
    version: int
    # What an error calls such a file.
    meaning: str

    def write(
        self,
        path: Destination,
        about: Mapping[str, Any],
        arrays: Mapping[str, NDArray[np.unsignedinteger[Any]]],
        inputs: Iterable[Path | None],
    ) -> None:
        """Each array takes the narrowest type that holds it."""
        stamp = {"format": self.name, "version": self.version, "written_by": _core.VERSION}
        note = np.frombuffer(json.dumps({**stamp, **about}).encode(), np.uint8)
        with written_whole(path, inputs) as draft, draft.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                for name, array in {"about": note, **arrays}.items():
                    narrow = array.astype(np.min_scalar_type(array.max(initial=0)), copy=False)
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.lib.format.write_array(member, narrow)
            # Hours of samples should also outlast a loss of power.
            file.flush()
            os.fsync(file.fileno())

    @contextmanager
    def opened(self, path: Destination) -> Iterator[tuple[dict[str, Any], Any]]:
        """The note and the arrays. What goes wrong while they are used counts as damage."""
        with opening(str(path)), as_path(path).open("rb") as file:
            try:
                with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                    about = json.loads(arrays["about"].tobytes())
                    if about["format"] != self.name:
                        raise KeyError("format")
                    check_version(about["version"], self.version)
                    yield about, arrays
            except LinkAssessError as error:
                raise type(error)(f"{path}: {error}") from None
            except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError, RuntimeError):
                problem = f"this is not {self.meaning}, or it is damaged or cut short"
                raise InputError(f"{path}: {problem}") from None


def tally_arrays(tally: Tally, prefix: str = "") -> dict[str, NDArray[Any]]:
    return {prefix + name: array for name, array in vars(tally).items()}


def tally_from(arrays: Any, observed: _core.Observed, prefix: str = "") -> Tally:
    tally = Tally.empty(observed)
    tally.make_room(int(arrays[prefix + "draws"].max(initial=0)))
    for field in fields(tally):
        stored, room = arrays[prefix + field.name], getattr(tally, field.name)
        if stored.shape != room.shape:
            raise ValueError("the tally is of another graph")
        room[...] = stored
    return tally
