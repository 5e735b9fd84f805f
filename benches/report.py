"""Takes times, and writes results into docs/benchmarks.md, between the markers of a section."""

import os
import re
import timeit
from collections.abc import Callable
from pathlib import Path

from linkassess import _core

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def seconds(job: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(job, number=1, repeat=repeats))


def peak_memory() -> str:
    kibibytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return f"{int(kibibytes) // 1024} MiB"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    return f"{len(os.sched_getaffinity(0))} cores of {model} ({_core.instruction_sets()[0]})"


def table(rows: list[dict[str, str]]) -> str:
    lines = [rows[0], ["---"] + ["--:"] * (len(rows[0]) - 1), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def publish(section: str, text: str) -> None:
    print(text, end="\n\n", flush=True)
    pattern = rf"(?<=<!-- {section} -->\n).*?(?=<!-- end -->)"
    page = PAGE.read_text(encoding="utf-8")
    page, found = re.subn(pattern, lambda _: text + "\n", page, count=1, flags=re.DOTALL)
    assert found == 1, f"{PAGE} has no section {section}"
    PAGE.write_text(page, encoding="utf-8")


def duration(seconds: float) -> str:
    scale, unit = next(s for s in [(1, "s"), (1e3, "ms"), (1e6, "µs")] if seconds * s[0] >= 1)
    value = seconds * scale
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
