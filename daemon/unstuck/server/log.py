"""Logs to stderr, as JSON lines. A host that never reads stderr loses lines; it cannot block the daemon."""

import contextlib
import functools
import os
import queue
import threading
from typing import Any, Literal

Level = Literal["info", "warning", "error"]


class Log:
    def __init__(self, *, verbose: bool = False) -> None:
        self._verbose = verbose
        self._lines: queue.Queue[bytes | None] = queue.Queue(maxsize=1000)
        self._writer = threading.Thread(target=self._write_lines, daemon=True)

    def __call__(self, level: Level, event: str, **fields: object) -> None:
        if (self._verbose or level != "info") and not self._lines.full():
            line = self._logger.msg(event, level=level, **fields)
            self._lines.put_nowait(f"{line}\n".encode())

    @functools.cached_property
    def _logger(self) -> Any:
        # Most runs log nothing, and structlog is slow to import.
        import structlog

        self._writer.start()
        steps: list[Any] = [structlog.processors.TimeStamper(fmt="iso"), structlog.processors.JSONRenderer()]
        return structlog.wrap_logger(structlog.ReturnLogger(), steps, structlog.BoundLogger)

    def _write_lines(self) -> None:
        with contextlib.suppress(OSError):
            for line in iter(self._lines.get, None):
                os.write(2, line)

    def close(self) -> None:
        if self._writer.is_alive():
            with contextlib.suppress(queue.Full):
                self._lines.put(None, timeout=0.5)
                self._writer.join(timeout=0.5)
