"""Graphs that no machine's memory holds: to generate them, and to measure their clustering.

Both calls are cut into tasks that read and write files. These run on the workers of a
``dask.distributed.Client`` or, without one, on this machine's threads, with the same result.
"""

from linkassess.distributed._clustering import clustering
from linkassess.distributed._generate import Parts, generate

__all__ = ["Parts", "clustering", "generate"]
