"""Paths, compression, and files that appear whole or not at all."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from linkassess._errors import FileError, InputError, InputTypeError, opening

Destination: TypeAlias = str | os.PathLike[str]

# Each wraps an open file, given a mode.
COMPRESSORS: dict[str, Callable[[Any, Any], Any]] = {
    ".gz": partial(gzip.open, compresslevel=3),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def as_path(path: Destination) -> Path:
    if not isinstance(path, str | os.PathLike) or not isinstance(os.fspath(path), str):
        raise InputTypeError(f"path must be a file's path, not {type(path).__name__}")
    # The other surrogates stand for the bytes of a name in another encoding.
    if re.search("[\0\ud800-\udc7f\udd00-\udfff]", os.fspath(path)):
        raise InputError(f"{path!r} cannot be a file's path")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib raises for an unknown user


def format_of(path: Path) -> str:
    """The ending of a name, in lower case, before that of any compression."""
    is_packed = path.suffix.lower() in COMPRESSORS
    return (Path(path.stem) if is_packed else path).suffix.lower()


def files_in(folder: Path) -> list[Path]:
    """The parts of a data set. Spark and others begin the names of their own notes with . or _."""
    with opening(str(folder)):
        files = sorted(file for file in folder.iterdir() if not file.name.startswith((".", "_")))
    if inner := [file for file in files if file.is_dir()]:
        raise InputError(f"{folder}: it holds the folder {inner[0].name}, and not only files")
    return files


def check_parts_alike(folder: str, traits: dict[str, list[str]]) -> None:
    """Given the ending of each file, or its columns. Any other table would pass for edges."""
    for (one, ours), (other, theirs) in pairwise(traits.items()):
        if ours != theirs:
            first, second = (", ".join(trait) or "no header" for trait in (ours, theirs))
            has = f"{one} has {first} while {other} has {second}"
            raise InputError(f"{folder}: its files must be parts of one table, and {has}")


def check_spares(path: Path, inputs: Iterable[Path | None]) -> None:
    for source in (each for each in inputs if each and each.exists()):
        if path.exists() and source.samefile(path):
            raise InputError(f"{path}: the output would overwrite an input")
        if path.parent.exists() and source.samefile(path.parent):
            raise InputError(f"{path}: the output would become a part of the input's folder")


@contextmanager
def written_whole(path: Destination, inputs: Iterable[Path | None] = ()) -> Iterator[Path]:
    """A draft that replaces `path` once it is complete. If interrupted, what was there stays."""
    target = Path(os.path.realpath(as_path(path)))
    try:
        if os.fspath(path).endswith(os.sep) or (target.exists() and not target.is_file()):
            raise OSError("this is a folder, a pipe or a device, and not a file")
        check_spares(as_path(path), inputs)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=_draft_prefix(target)) as folder:
            draft = Path(folder, as_path(path).name)
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}") from None


def remove_drafts(path: Destination) -> None:
    """Those that killed processes have left."""
    target = Path(os.path.realpath(as_path(path)))
    for folder in target.parent.glob(f"{_draft_prefix(target)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _draft_prefix(target: Path) -> str:
    return f".linkassess-{zlib.crc32(os.fsencode(target.name)):08x}-"


@contextmanager
def opened_whole(path: Destination, inputs: Iterable[Path | None] = ()) -> Iterator[BinaryIO]:
    """Such a draft, open for writing, and compressed if its name says so."""
    with written_whole(path, inputs) as draft, draft.open("wb") as file:
        if compressor := COMPRESSORS.get(draft.suffix.lower()):
            with compressor(file, "wb") as packed:
                yield packed
        else:
            yield file
