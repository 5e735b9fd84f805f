"""The errors that a caller's input can cause. Each message is one line."""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from types import UnionType
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike


class LinkAssessError(Exception):
    """The base of every error that linkassess raises for bad input."""

    def __init__(self, message: str) -> None:
        # It may quote an array or another library.
        super().__init__(re.sub(r"\s*\n\s*", " ", message))


class InputError(LinkAssessError, ValueError):
    """An argument has a bad value, or a file cannot be understood."""


class InputTypeError(LinkAssessError, TypeError):
    """An argument has the wrong type."""


class TooLargeError(InputError):
    """A job is past a stated limit."""


class UnknownNodeError(LinkAssessError, KeyError):
    """The graph has no node with this label."""

    # KeyError would print the message in quotes.
    __str__ = Exception.__str__


class FileError(LinkAssessError, OSError):
    """A file cannot be opened or written."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no file at this path."""


class ClusterError(LinkAssessError, RuntimeError):
    """A cluster cannot be reached, or cannot finish a task."""


class MissingExtraError(LinkAssessError, ImportError):
    """A call needs a package that linkassess does not install by default."""


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Around the import of an optional package."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        command = f"pip install 'linkassess[{name}]'"
        raise MissingExtraError(f"this needs {package}; install it with {command}") from None


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Around the use of a file."""
    try:
        yield
    except FileError:
        raise
    except FileNotFoundError:
        raise MissingFileError(f"{name}: no such file") from None
    except OSError as error:
        raise FileError(f"{name}: {error.strerror or error}") from None


def check_type(name: str, value: object, types: UnionType | type) -> None:
    if not isinstance(value, types):
        choices = [types] if isinstance(types, type) else get_args(types)
        allowed = " or ".join(choice.__name__ for choice in choices)
        article = "an" if allowed[0] in "AEIOU" else "a"
        raise InputTypeError(f"{name} must be {article} {allowed}, not {type(value).__name__}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_flag(name: str, value: object) -> None:
    # pandas' header=0 means the opposite of header=False.
    if value is not None and not isinstance(value, bool | np.bool_):
        raise InputTypeError(f"{name} must be True, False or None, not {value!r}")


def check_count(name: str, value: object, *, least: int, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputTypeError(f"{name} must be an integer, not {value!r}")
    count = int(value)
    if count < least:
        raise InputError(f"{name} must be at least {least}, not {count}")
    if most is not None and count > most:
        raise TooLargeError(f"{name} must be at most {most:,}, not {count:,}")
    return count


def check_real(
    name: str,
    value: object,
    *,
    above: float = -math.inf,
    least: float = -math.inf,
    below: float = math.inf,
    most: float = math.inf,
) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputTypeError(f"{name} must be a number, not {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not (above < number < below and least <= number <= most):
        bounds = {"above": above, "at least": least, "below": below, "at most": most}
        allowed = [f"{how} {bound:,g}" for how, bound in bounds.items() if math.isfinite(bound)]
        raise InputError(f"{name} must be {' and '.join(allowed) or 'finite'}, not {number:g}")
    return number


def check_version(found: int, known: int, place: str = "") -> None:
    if found > known:
        raise InputError(f"{place}a newer linkassess wrote this file; upgrade to open it")


def first(is_fault: ArrayLike) -> int | None:
    """The position of the first fault, which a message then names."""
    faults = np.flatnonzero(is_fault)
    return int(faults[0]) if len(faults) else None
