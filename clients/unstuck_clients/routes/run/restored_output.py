"""Writes what the person asked the host for, where we asked it for its stream instead."""

from unstuck_protocol.framing import Lines

from ...formats.fields import as_record, parsed
from ...hosts.printer import Printed, Printer
from .output_queue import STDERR, STDOUT, OutputQueue


class RestoredOutput:
    def __init__(self, printer: Printer, output: OutputQueue) -> None:
        self._printer = printer
        self._output = output
        self._lines = Lines()

    def write(self, data: bytes) -> None:
        for line in self._lines.feed(data):
            self._take(line)

    def end_launch(self) -> None:
        """A record that was cut off in the middle is dropped."""
        for line in self._lines.finish():
            if isinstance(line, bytes) and (not line.startswith(b"{") or as_record(parsed(line))):
                self._take(line, ending=b"")

    def answer(self, stop: str | None = None) -> None:
        self._print(self._printer.answer(stop))

    def _take(self, line: object, ending: bytes = b"\n") -> None:
        if not isinstance(line, bytes):
            self._output.write_line("unstuck: A record of the output was too long to read.")
        elif "type" in (record := as_record(parsed(line.decode(errors="replace")))):
            self._print(self._printer.take(record) or Printed())
        else:
            self._output.write(STDOUT, line + ending)

    def _print(self, printed: Printed) -> None:
        for fd, text in ((STDOUT, printed.stdout), (STDERR, printed.stderr)):
            if text:
                self._output.write(fd, text.encode(errors="replace"))
