"""Runs tasks on a Dask cluster, or else on threads. A task may run twice, to the same effect."""

from __future__ import annotations

import pickle
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from functools import partial
from typing import Any, Generic, TypeVar

from linkassess import _core
from linkassess._errors import ClusterError
from linkassess._resources import Effort

Context = TypeVar("Context")
Item = TypeVar("Item")
Result = TypeVar("Result")


class _Shared(Generic[Context]):
    """Travels as a recipe, which each process follows once."""

    def __init__(self, build: Callable[[], Context]) -> None:
        self._build, self._lock = build, threading.Lock()
        self._built: list[Context] = []

    def get(self) -> Context:
        with self._lock:
            self._built = self._built or [self._build()]
        return self._built[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shared, (self._build,)


class Tasks(Generic[Context]):
    """Each task gets the context that `build` returns, and one item."""

    def __init__(self, build: Callable[[], Context], effort: Effort) -> None:
        self._effort, self._shared = effort, _Shared(build)
        self._on_cluster = None
        if effort.client is not None:
            # Unlike scattered data, a task's result outlives the workers that hold it.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                # As bytes, since Dask's own buffers would leave arrays misaligned for the core.
                recipe = partial(
                    _follow, pickle.dumps(build, pickle.HIGHEST_PROTOCOL), _core.VERSION
                )
                self._on_cluster = effort.client.submit(_Shared, recipe, pure=False)

    def at_once(self) -> int:
        client = self._effort.client
        if client is None:
            return self._effort.resources().workers
        return max(int(sum(client.nthreads().values())), 1)

    def run(
        self, task: Callable[[Context, Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result]]:
        """Each item and its result, as they end. Those left are cancelled if the caller stops."""
        calls = {partial(_call, task, item): item for item in items}
        if self._effort.client is None:
            return self._on_threads(calls)
        return self._on_workers(calls)

    def _on_threads(self, calls: dict[Any, Item]) -> Iterator[tuple[Item, Any]]:
        pool = ThreadPoolExecutor(self.at_once())
        try:
            items = {pool.submit(call, self._shared): item for call, item in calls.items()}
            for future in as_completed(items):
                yield items.pop(future), future.result()
        finally:
            # A long task ends at its next file, once its workspace is gone.
            pool.shutdown(wait=False, cancel_futures=True)

    def _on_workers(self, calls: dict[Any, Item]) -> Iterator[tuple[Item, Any]]:
        import distributed

        client = self._effort.client
        items = {
            client.submit(call, self._on_cluster, pure=False): item for call, item in calls.items()
        }
        try:
            for future in distributed.as_completed(items, loop=client.loop):
                yield items.pop(future), future.result()
                future.release()
        except distributed.KilledWorker:
            raise ClusterError("a task has killed several workers; give them more memory") from None
        except CancelledError as error:
            raise ClusterError(f"the cluster has dropped a task: {error}") from None
        finally:
            if items and client.status == "running":
                client.cancel(list(items))


def _follow(recipe: bytes, version: str) -> Any:
    if version != _core.VERSION:
        raise ClusterError(f"a worker has linkassess {_core.VERSION}, and not {version}")
    return pickle.loads(recipe)()


def _call(task: Callable[[Context, Item], Result], item: Item, shared: _Shared[Context]) -> Result:
    return task(shared.get(), item)


def task_effort(effort: Effort) -> Effort:
    return Effort(effort.task_workers or 1)
