"""Takes times, and writes results into a page of docs/, between the markers of a section."""

import multiprocessing
import os
import re
import timeit
from collections.abc import Callable
from pathlib import Path

from linkassess import _core

DOCS = Path(__file__).parents[1] / "docs"


Job = Callable[[], object]


def seconds(job: Job, repeats: int) -> float:
    return min(timeit.repeat(job, number=1, repeat=repeats))


def best(job: Job, budget: float = 1) -> float:
    """Of as many runs as fit in about so many seconds."""
    first = seconds(job, 1)
    return min([first, *timeit.repeat(job, number=1, repeat=min(int(budget / first), 200))])


def alone(job: Callable[..., object], *arguments: object) -> object:
    """In a fresh process, whose memory is its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job, arguments)


def memory(field: str, status: str | None = None) -> int:
    """In bytes: VmRSS is what the process holds, and VmHWM the most that it has held."""
    status = status or Path("/proc/self/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])


def peak_memory() -> str:
    return f"{memory('VmHWM') // 2**20} MiB"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    return f"{len(os.sched_getaffinity(0))} cores of {model} ({_core.instruction_sets()[0]})"


def table(rows: list[dict[str, str]]) -> str:
    lines = [rows[0], ["---"] + ["--:"] * (len(rows[0]) - 1), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def publish(section: str, text: str, name: str = "benchmarks.md") -> None:
    print(text, end="\n\n", flush=True)
    pattern = rf"(?<=<!-- {section} -->\n).*?(?=<!-- end -->)"
    page = (DOCS / name).read_text(encoding="utf-8")
    page, found = re.subn(pattern, lambda _: text + "\n", page, count=1, flags=re.DOTALL)
    assert found == 1, f"{name} has no section {section}"
    (DOCS / name).write_text(page, encoding="utf-8")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    value = seconds * scale
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
