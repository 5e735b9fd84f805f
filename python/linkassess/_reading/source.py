"""The text of a file."""

import bz2
import gzip
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, TypeAlias

from linkassess._errors import FileError, InputError, InputTypeError, MissingFileError

Source: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]

# Read as delimited text, these would give a wrong graph or a puzzling error.
OTHER_FORMATS = {
    ".graphml",
    ".gml",
    ".json",
    ".mtx",
    ".net",
    ".ods",
    ".parquet",
    ".sif",
    ".xls",
    ".xlsx",
}


def read_text(source: Source, encoding: str) -> tuple[str, str]:
    """A name for messages, and the text."""
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
    elif hasattr(source, "read"):
        name = str(getattr(source, "name", "the input"))
    else:
        raise InputTypeError(f"path must be a path or an open file, not {type(source).__name__}")
    try:
        data = _read_path(Path(name)) if isinstance(source, str | os.PathLike) else source.read()
        text = data if isinstance(data, str) else data.decode(encoding)
    except FileNotFoundError:
        raise MissingFileError(f"{name}: no such file") from None
    except UnicodeError:
        raise _wrong_encoding(name, encoding) from None
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        RuntimeError,
        ValueError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise FileError(f"{name}: {getattr(error, 'strerror', None) or error}") from None
    except (LookupError, TypeError):
        raise InputError(f"there is no text encoding {encoding!r}") from None
    # UTF-16 without its mark is also valid UTF-8, but full of zeros.
    if "\0" in text:
        raise _wrong_encoding(name, encoding)
    if text.startswith(("%%MatrixMarket", "%MatrixMarket")):
        raise InputError(f"{name}: Matrix Market files cannot be read; save it as CSV")
    return name, text.removeprefix("\ufeff")


def _wrong_encoding(name: str, encoding: str) -> InputError:
    return InputError(f"{name}: not {encoding} text; give its encoding, such as cp1252 or utf-16")


def _read_path(path: Path) -> bytes:
    unpack = UNPACKERS.get(path.suffix.lower())
    kind = (path.with_suffix("") if unpack else path).suffix.lower()
    with path.expanduser().open("rb") as file:
        if kind in OTHER_FORMATS:
            raise InputError(f"{path}: {kind} files cannot be read; save it as CSV")
        return unpack(file) if unpack else file.read()


def _only_member(file: IO[bytes]) -> bytes:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        names = [name for name in names if not name.endswith("/")]
        if len(names) != 1:
            raise InputError(f"{file.name}: holds {len(names)} files; unpack the one to read")
        return archive.read(names[0])


UNPACKERS: dict[str, Callable[[IO[bytes]], bytes]] = {
    ".gz": lambda file: gzip.decompress(file.read()),
    ".bz2": lambda file: bz2.decompress(file.read()),
    ".xz": lambda file: lzma.decompress(file.read()),
    ".zip": _only_member,
}
