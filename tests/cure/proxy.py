"""Runs the proxy with one way to recover, in a process and a home folder of its own."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

from unstuck_clients.routes.proxy.recovery import Recovery
from unstuck_clients.routes.proxy.server import serve


@contextmanager
def proxy(upstream: str, recovery: Recovery) -> Iterator[str]:
    context = multiprocessing.get_context("spawn")
    ours, its = context.Pipe()
    with tempfile.TemporaryDirectory() as home:
        process = context.Process(target=_serve, args=(upstream, recovery, home, its))
        process.start()
        its.close()
        try:
            yield ours.recv()
        finally:
            process.terminate()
            process.join()


def _serve(upstream: str, recovery: Recovery, home: str, pipe: Connection) -> None:
    os.environ.clear()
    os.environ["HOME"] = home
    os.chdir(home)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # it would print every cut
    serve(upstream, 0, {}, pipe.send, recovery=recovery)
