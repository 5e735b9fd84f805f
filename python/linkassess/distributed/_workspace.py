"""A folder on a shared disk that tasks write to."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from linkassess._errors import FileError, TooLargeError, opening


@contextmanager
def workspace(parent: Path, needed: float, way_out: str) -> Iterator[Path]:
    """A hidden folder for tasks to write about `needed` bytes in, which is removed afterwards."""
    with opening(str(parent)):
        if needed > (free := shutil.disk_usage(parent).free):
            sizes = f"about {needed / 1e9:,.1f} GB of disk, but {free / 1e9:,.1f} GB are free"
            raise TooLargeError(f"{parent}: this needs {sizes}; {way_out}")
    try:
        outer = tempfile.TemporaryDirectory(
            dir=parent, prefix=".linkassess-", ignore_cleanup_errors=True
        )
    except OSError as error:
        raise FileError(f"{parent}: {error.strerror}; {way_out}") from None
    with outer:
        folder = Path(outer.name, "open")
        folder.mkdir()
        try:
            yield folder
        finally:
            # Tasks that are still running can then add nothing.
            with suppress(OSError):
                folder.rename(folder.with_name("closed"))


@contextmanager
def task_output(folder: Path, name: str) -> Iterator[BinaryIO]:
    """A file in a `workspace` that appears whole. A second run of the task replaces it."""
    if not folder.is_dir():
        raise FileError(f"a worker cannot see {folder.parents[1]}; use a folder that all share")
    draft = folder / f".{uuid.uuid4().hex}"
    with opening(str(folder.parents[1])):
        with draft.open("wb") as file:
            yield file
        draft.replace(folder / name)
