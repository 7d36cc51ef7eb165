"""Spreads work over all cores, keeping its order, with a bounded amount of it in flight."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# Up to this many tasks are done sooner than workers start.
_FEW_TASKS = 2
_TASKS_PER_WORKER = 16
_BYTES_IN_FLIGHT = 32 * 1024 * 1024
_MAX_WORKERS = 61  # Windows allows no more.


def count_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MAX_WORKERS)


def map_in_order(
    work: Callable[[_Task], _Result], tasks: Iterator[tuple[_Task, int]], workers: int
) -> Generator[_Result, None, None]:
    """`tasks` gives each task with its size in bytes."""
    opening = deque(islice(tasks, _FEW_TASKS + 1))
    alone = workers == 1 or len(opening) <= _FEW_TASKS
    tasks = chain((opening.popleft() for _ in range(len(opening))), tasks)
    if alone:
        yield from (work(task) for task, _ in tasks)
        return
    # A worker would otherwise import modules from the working folder, which may be a stranger's.
    os.environ["PYTHONSAFEPATH"] = "1"
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    pending: deque[tuple[Future[_Result], int]] = deque()
    try:
        for task, size in tasks:
            pending.append((pool.submit(work, task), size))
            while pending and (pending[0][0].done() or _is_full(pending, workers)):
                yield pending.popleft()[0].result()
        while pending:
            yield pending.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)


def _is_full(pending: deque[tuple[Future[_Result], int]], workers: int) -> bool:
    too_large = len(pending) > workers and sum(size for _, size in pending) > _BYTES_IN_FLIGHT
    return too_large or len(pending) > workers * _TASKS_PER_WORKER


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
