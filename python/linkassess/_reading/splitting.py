"""From text to records of cells: comments, the separator, and quotes."""

import csv
import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkassess._errors import InputError
from linkassess._reading.cells import Indices, Mask, Text, as_mask, is_empty

SPACES = " "
# A tie goes to the earlier: beside semicolons, a comma is a decimal mark.
SEPARATORS = ("\t", ";", ",", "|")
SAMPLE_LINES = 1000
ALLOWED_SEPARATOR = re.compile('[^"\r\n\ud800-\udfff]+')
EXCEL_SEPARATOR = re.compile(r'"?sep=([^"\n])"?(?=\n)')
# What NetworkX writes after an edge.
ATTRIBUTES = r" \{.*\}$"
ONE_CELL = re.compile(f'"[^"]*"|{ATTRIBUTES}')
# A label such as #rust.
TAG = re.compile(r"(^|[\s,;|])[#%]\w")
NUMBERS_AND_SPACES = re.compile(r" *[-+.\d]+(?: +[-+.\d]+|\t[-+.\d]+)* *|\s*")


class Records(NamedTuple):
    # An Arrow array with a list of cells for each record. A comment's record is blank.
    lists: Any
    first_lines: Indices
    sep: str
    n_comments: int
    is_top_quoted: bool = False


def split(name: str, text: str, sep: str | None, *, ragged: bool, sure_of_top: bool) -> Records:
    """With `sure_of_top`, the caller knows what the first row is, so it may start with `#`."""
    if sep is not None and (not isinstance(sep, str) or not ALLOWED_SEPARATOR.fullmatch(sep)):
        raise InputError(f"sep must be text without quotes or line breaks, not {sep!r}")
    text = with_newlines(text)
    if declared := EXCEL_SEPARATOR.match(text):
        sep, text = sep or declared[1], text[declared.end() :]
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()

    is_comment, is_glued = _comments(lines)
    is_data = ~is_comment & ~is_empty(lines)
    if sure_of_top and not is_data.any():
        is_data = is_glued
    data = lines.take(np.flatnonzero(is_data)[:SAMPLE_LINES]).to_pylist()
    sep = sep or _separator(name, data, ragged)
    if data and is_glued.any() and (sure_of_top or any(map(TAG.search, data))):
        glued = lines.filter(is_glued).to_pylist()
        is_alike = [ragged or _width(line, sep) == _width(data[0], sep) for line in glued]
        is_comment[is_glued] = ~np.logical_or.accumulate(is_alike)

    if sep == SPACES:
        lines = pc.ascii_trim_whitespace(lines)
        if data and all(line.rstrip().endswith("}") for line in data):
            lines = pc.replace_substring_regex(lines, ATTRIBUTES, " {}")
    has_quotes = '"' in text and len(sep) == 1 and not _has_bare_quotes(lines, is_comment, sep)
    splitter = _split_quoted if has_quotes else _split_plain
    is_top_quoted = has_quotes and bool(data) and data[0].startswith('"')
    return Records(
        *splitter(name, lines, is_comment, sep), sep, int(is_comment.sum()), is_top_quoted
    )


def _width(line: str, sep: str) -> int:
    return len(line.split(None if sep == SPACES else sep))


def _has_bare_quotes(lines: Text, is_comment: Mask, sep: str) -> bool:
    """Many programs write tabs with no quoting, so a quote may begin a label and never end."""
    if sep != "\t":
        return False
    lines = lines.filter(~is_comment & ~is_empty(lines))
    if len(pc.count_substring(lines, sep).unique()) > 1:
        return False
    cells = pc.utf8_trim_whitespace(pc.split_pattern(lines, sep).flatten())
    opened = cells.filter(pc.starts_with(cells, '"'))
    return not as_mask(pc.match_substring_regex(opened, '^"([^"]|"")*"$')).all()


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _comments(lines: Text) -> tuple[Mask, Mask]:
    """The comments, and those of them with no space after the mark.

    Below the first data, `#rust` is a label and only `# rust` a comment.
    """
    trimmed = pc.ascii_ltrim_whitespace(lines)
    is_marked = as_mask(pc.or_(pc.starts_with(trimmed, "#"), pc.starts_with(trimmed, "%")))
    is_glued = is_marked.copy()
    is_glued[is_marked] = as_mask(
        pc.match_substring_regex(trimmed.filter(is_marked), "^[#%]+[^ #%]")
    )
    is_label = is_glued & np.logical_or.accumulate(~is_marked & ~is_empty(trimmed))
    return is_marked & ~is_label, is_glued & ~is_label


def _separator(name: str, first_lines: list[str], ragged: bool) -> str:
    # Columns of numbers may mix spaces and tabs.
    if all(NUMBERS_AND_SPACES.fullmatch(line) for line in first_lines):
        return SPACES
    # An odd number of quotes may be a part of a record that spans lines.
    whole = [line for line in first_lines if line.count('"') % 2 == 0] or first_lines
    sample = [ONE_CELL.sub("q", line).strip(" ") for line in whole if line.strip()]

    def support(sep: str) -> int:
        """The lines that it splits; in a table, those that it splits equally often."""
        counts = Counter(line.count(sep) for line in sample if sep in line)
        return counts.total() if ragged else max(counts.values(), default=0)

    best = max(SEPARATORS, key=support)
    unsplit = [line for line in sample if best not in line]
    n_split = len(sample) - len(unsplit)
    if not ragged or n_split == 0:
        return best if n_split >= len(unsplit) else SPACES
    if sum(" " in line for line in unsplit) > n_split:
        raise InputError(f"{name}: cannot tell whether {best!r} or spaces separate items; give sep")
    return best


def _split_plain(_name: str, lines: Text, is_comment: Mask, sep: str) -> tuple[Any, Indices]:
    if is_comment.any():
        lines = pc.if_else(is_comment, "", lines)
    lists = pc.ascii_split_whitespace(lines) if sep == SPACES else pc.split_pattern(lines, sep)
    return lists, np.arange(1, len(lines) + 1)


def _ended(line: str) -> str:
    """The csv module takes no spaces after a last quote."""
    trimmed = line.rstrip(" ")
    return (trimmed if trimmed.endswith('"') else line) + "\n"


def _split_quoted(name: str, lines: Text, is_comment: Mask, sep: str) -> tuple[Any, Indices]:
    """The cells of each record, and the line where it starts. Arrow cannot read ragged CSV."""
    if sep == SPACES:
        lines = pc.replace_substring(lines, "\t", " ")
    records, numbers = [], [1]
    # A comment can only begin where a record would.
    texts = (
        "" if number == numbers[-1] and is_comment[number - 1] else _ended(line)
        for number, line in enumerate(lines.to_pylist(), start=1)
    )
    reader = csv.reader(texts, delimiter=sep, skipinitialspace=True, strict=True)
    try:
        for record in reader:
            records.append(record)
            numbers.append(reader.line_num + 1)
    except csv.Error as error:
        problem = f"a quoted cell cannot be read ({error})".replace("\t", "\\t")
        raise InputError(f"{name}, line {numbers[-1]}: {problem}") from None
    return pa.array(records, pa.large_list(pa.large_string())), np.array(numbers[:-1])
