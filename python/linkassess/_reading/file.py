"""The bytes of a file, its text, and its format."""

from __future__ import annotations

import codecs
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

from linkassess._errors import FileError, InputError, InputTypeError, LinkAssessError, opening
from linkassess._files import COMPRESSORS, as_path, format_of
from linkassess._memory import check_memory

Source: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]

# How the files of each format begin, so that a pipe needs no name.
SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "excel": rb"PK\x03\x04",
    "matrix market": rb"%%?MatrixMarket",
    "konect": rb"% *(bip|sym|asym) +\w+ *[\r\n]",
    "pajek": rb"(\s*+(%|\*network\b)[^\r\n]*+)*+\s*+\*vertices\s+\d",
    "graphml": rb"\s*<(\?xml|graphml|!--)",
}
ENDINGS = {".parquet": "parquet", ".xlsx": "excel", ".mtx": "matrix market", ".graphml": "graphml"}
PACKED = {b"\x1f\x8b": ".gz", b"BZh91AY": ".bz2", b"\xfd7zXZ": ".xz"}
SIGNATURE_BYTES = 2**14
# Read as delimited text, these would give a wrong graph or a puzzling error.
OTHER_FORMATS = {
    ".arrow",
    ".dot",
    ".feather",
    ".gexf",
    ".gml",
    ".json",
    ".ods",
    ".rds",
    ".sif",
    ".xls",
}
ARCHIVES = {".tar", ".tgz", ".7z", ".rar", ".zst"}
BYTES_A_STEP = 2**26
# No format takes less memory than this many times its size.
LEAST_GROWTH = 4
SMALLER_FILE = "read a part of it, or use a machine with more"


class File(NamedTuple):
    # For messages.
    name: str
    path: Path | None
    data: bytes
    encoding: str

    @staticmethod
    def read(source: Source | File, encoding: str) -> File:
        if isinstance(source, File):
            return source
        path = as_path(source) if isinstance(source, str | os.PathLike) else None
        if path is None and (not hasattr(source, "read") or not hasattr(source, "close")):
            raise InputTypeError(
                f"path must be a path or an open file, not {type(source).__name__}"
            )
        name = str(source if path else getattr(source, "name", "the input"))
        if path and os.path.isdir(path):  # noqa: PTH112 - any text
            return File(name, path.resolve(), b"", encoding)
        try:
            with unpacking(name):
                data = _unpacked(path) if path else _all_of(name, source)
                if isinstance(data, str):
                    data, encoding = data.encode(), "utf-8"
                elif packing := packing_of(data):
                    data = _all_of(name, COMPRESSORS[packing](io.BytesIO(data), "rb"))
        except UnicodeError:
            raise _wrong_encoding(name, encoding) from None
        opened = path or (Path(name) if os.path.isfile(name) else None)  # noqa: PTH113 - any text
        return File(name, opened and opened.resolve(), data, encoding)

    def format(self) -> str:
        """One of `SIGNATURES`, or text. A folder is taken for Parquet in parts."""
        if self.path and self.path.is_dir():
            return "parquet"
        start = self.data[:SIGNATURE_BYTES]
        if not start.startswith((b"PAR1", b"PK\x03\x04")):
            start = self._decoded(start, "ignore").encode(errors="ignore")
        for kind, signature in SIGNATURES.items():
            if re.match(signature, start, re.IGNORECASE):
                return kind
        return ENDINGS.get(format_of(Path(self.name)), "text")

    def text(self) -> str:
        text = self._decoded(self.data, "strict")
        # UTF-16 without its mark is also valid UTF-8, but full of zeros.
        if "\0" in text:
            raise _wrong_encoding(self.name, self.encoding)
        return text

    def utf8(self) -> bytes:
        """The same text. Most large files are plain ASCII, and need no copy."""
        is_plain = self.data.isascii() and b"\0" not in self.data
        if is_plain and codecs.lookup(self.encoding).name == "utf-8":
            return self.data
        return self.text().encode()

    def _decoded(self, data: bytes, errors: str) -> str:
        try:
            return data.decode(self.encoding, errors).removeprefix("\ufeff")
        except UnicodeError:
            raise _wrong_encoding(self.name, self.encoding) from None
        except (LookupError, TypeError, ValueError):
            raise InputError(f"there is no text encoding {self.encoding!r}") from None


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Around the reading of a file that may be compressed."""
    try:
        with opening(name):
            yield
    except (LinkAssessError, UnicodeError):
        raise
    except (
        EOFError,
        RuntimeError,
        ValueError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise FileError(f"{name}: {error}") from None


def _wrong_encoding(name: str, encoding: str) -> InputError:
    return InputError(f"{name}: not {encoding} text; give its encoding, such as cp1252 or utf-16")


def packing_of(data: bytes) -> str:
    """One of `COMPRESSORS`, or nothing."""
    return next((end for mark, end in PACKED.items() if data.startswith(mark)), "")


def refuse_other_formats(path: Path) -> None:
    if (kind := format_of(path)) in OTHER_FORMATS | ARCHIVES:
        way_out = "unpack it" if kind in ARCHIVES else "save it as CSV, .xlsx or GraphML"
        raise InputError(f"{path}: {kind} files cannot be read; {way_out}")


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as file:
        refuse_other_formats(path)
        if path.suffix.lower() == ".zip":
            return _only_member(path, file)
        if compressor := COMPRESSORS.get(path.suffix.lower()):
            return _all_of(path, compressor(file, "rb"))
        check_memory(f"reading {path}", LEAST_GROWTH * path.stat().st_size, SMALLER_FILE)
        return file.read() if path.is_file() else _all_of(path, file)


def _all_of(path: Path | str, stream: Any) -> bytes:
    """For a stream whose size shows only as it is read. One of text gives text."""
    parts: list[bytes] = []
    while part := stream.read(BYTES_A_STEP):
        parts.append(part)
        check_memory(f"reading {path}", LEAST_GROWTH * sum(map(len, parts)), SMALLER_FILE)
    whole: bytes = part.join(parts)
    return whole


def _only_member(path: Path, file: IO[bytes]) -> bytes:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        names = [name for name in names if not name.endswith("/")]
        if len(names) != 1:
            raise InputError(f"{path}: holds {len(names)} files; unpack the one to read")
        return _all_of(path, archive.open(names[0]))
