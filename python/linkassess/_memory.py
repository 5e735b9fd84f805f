"""Refuses a job that the machine's memory cannot hold."""

from pathlib import Path

from linkassess._errors import TooLargeError

# Smaller jobs are not worth asking about.
SMALL_JOB_BYTES = 2**28
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def usable_memory() -> int:
    import psutil

    limits = [psutil.virtual_memory().available]
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        limits.append(int(limit))
    if hasattr(psutil, "RLIMIT_AS") and (size := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        limits.append(size - psutil.Process().memory_info().vms)
    return min(limits)


def check_memory(job: str, needed: float, way_out: str) -> None:
    if needed > SMALL_JOB_BYTES and needed > (usable := usable_memory()):
        sizes = f"about {needed / 2**30:,.1f} GiB of memory, but {usable / 2**30:,.1f} GiB are free"
        raise TooLargeError(f"{job} needs {sizes}; {way_out}")
