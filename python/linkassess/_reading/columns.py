"""Which columns of a table are meant."""

from linkassess._errors import InputError
from linkassess._reading.request import Column

KNOWN_HEADERS = (["source", "target"], ["left", "right"], ["node", "group"], ["from", "to"])


def no_such_column(name: str, names: list[str]) -> str:
    return f"there is no column {name!r}; the columns are {', '.join(map(repr, names[:30]))}"


def positions(
    file: str, wanted: dict[str, Column | None], names: list[str], width: int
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
    free = (position for position in range(3) if position not in columns.values())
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
