"""Refuses a job that the machine's memory cannot hold."""

from dataclasses import replace
from pathlib import Path

from linkassess._errors import TooLargeError
from linkassess._resources import Effort

# Smaller jobs are not worth asking about.
SMALL_JOB_BYTES = 2**28
# A row takes 64 bytes and its labels, and about twice that while the table is built.
MAX_TABLE_ROWS, BYTES_A_ROW = 100_000_000, 150
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def usable_memory() -> int:
    import psutil

    limits, held = [psutil.virtual_memory().available], psutil.Process().memory_info()
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        limits.append(int(limit) - held.rss)
    if hasattr(psutil, "RLIMIT_AS") and (size := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        limits.append(size - held.vms)
    return max(min(limits), 0)


def check_memory(job: str, needed: float, way_out: str) -> None:
    if needed > SMALL_JOB_BYTES and needed > (usable := usable_memory()):
        sizes = f"about {needed / 2**30:,.1f} GiB of memory, but {usable / 2**30:,.1f} GiB are free"
        raise TooLargeError(f"{job} needs {sizes}; {way_out}")


def check_rows(rows: int, advice: str) -> None:
    if rows > MAX_TABLE_ROWS:
        size = f"a table of up to {rows:,} pairs is past the limit of {MAX_TABLE_ROWS:,}"
        raise TooLargeError(f"{size}; {advice}")
    check_memory(f"a table of up to {rows:,} pairs", BYTES_A_ROW * rows, advice)


def afforded(effort: Effort, job: str, needed: float, each_worker: float, way_out: str) -> Effort:
    """With as many of its workers as there is memory for. Their number changes no result."""
    check_memory(job, needed + each_worker, way_out)
    if not each_worker:
        return effort
    workers = effort.resources().workers
    if needed + workers * each_worker <= SMALL_JOB_BYTES:
        return effort
    affordable = max(int((usable_memory() - needed) / each_worker), 1)
    return effort if workers <= affordable else replace(effort, workers=affordable)
