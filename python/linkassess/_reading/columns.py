"""Which columns of a table are meant."""

import numpy as np

from linkassess._arrays import Floats
from linkassess._errors import InputError
from linkassess._graph.base import Kind
from linkassess._reading.request import Column, Request

MATRIX_COLUMNS, MATRIX_ZEROS = 5, 0.25
SHOWN_NAMES = 30
KNOWN_HEADERS = (["source", "target"], ["left", "right"], ["node", "group"], ["from", "to"])


def names_sides(names: list[str]) -> bool:
    return {"left", "right"} <= set(map(str.casefold, names))


def look_like_matrix(values: Floats) -> bool:
    """For the first few rows but their first column: many zeros, among many numbers or ones."""
    if min(values.shape) < 2 or np.isnan(values).any() or np.mean(values == 0) < MATRIX_ZEROS:
        return False
    return values.shape[1] >= MATRIX_COLUMNS or bool(np.isin(values, (0, 1)).all())


def no_such_column(name: str, names: list[str]) -> str:
    return (
        f"there is no column {name!r}; the columns are {', '.join(map(repr, names[:SHOWN_NAMES]))}"
    )


def wanted_columns(request: Request, kind: Kind, names: list[str]) -> dict[str, Column | None]:
    """Each role's column, as far as the caller or the names say."""
    if request.min_weight is not None and request.weight is None:
        raise InputError("min_weight needs weight, the column that it applies to")
    ends = request.ends(kind)
    return {**ends, "weight": request.weight, **known_ends(names, ends, request.weight)}


def positions(
    file: str,
    wanted: dict[str, Column | None],
    names: list[str],
    width: int,
    *,
    has_row_names: bool = False,
) -> dict[str, int]:
    """The position of each column in use. An end that is not given takes the first free one."""
    columns = {}
    for role, column in wanted.items():
        if isinstance(column, str):
            columns[role] = _position_of(file, column.strip(), names)
        elif column is not None:
            if not 0 <= column < width:
                raise InputError(f"{file}: no column {column}; they are 0 to {width - 1}")
            columns[role] = int(column)
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{' and '.join(columns)} must be different columns")
    free = (
        position for position in range(int(has_row_names), 4) if position not in columns.values()
    )
    for role in wanted:
        if role not in columns and role != "weight":
            columns[role] = next(free)
    return columns


def _position_of(file: str, name: str, names: list[str]) -> int:
    exact = [at for at, other in enumerate(names) if other == name]
    found = exact or [at for at, other in enumerate(names) if other.casefold() == name.casefold()]
    if not found:
        raise InputError(f"{file}: {no_such_column(name, names)}")
    if len(found) > 1:
        raise InputError(f"{file}: columns {found} are all named {name!r}; give a position")
    return found[0]


def known_ends(
    names: list[str], ends: dict[str, Column | None], weight: Column | None
) -> dict[str, int]:
    """The positions of the ends that were not given, if the names say which they are."""
    folded = [name.casefold() for name in names]
    taken = {c.strip().casefold() if isinstance(c, str) else c for c in (*ends.values(), weight)}
    wanting = [role for role, column in ends.items() if column is None]
    for pair in KNOWN_HEADERS:
        if set(pair) <= set(folded):
            free = [at for at in map(folded.index, pair) if taken.isdisjoint({at, folded[at]})]
            if len(free) == len(wanting):
                return dict(zip(wanting, free, strict=True))
    return {}
