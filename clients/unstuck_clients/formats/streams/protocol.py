"""Reports of unstuck's own protocol, one JSON-RPC message a line. Other messages are passed over."""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

import msgspec

from unstuck_protocol import Report

from .translator import Record, Translator, as_text

_REPORTS: dict[str, type[Report]] = {report.method: report for report in get_args(Report)}


class ProtocolStream(Translator):
    format = "protocol"

    @staticmethod
    def recognises(record: Record) -> bool:
        return as_text(record.get("method")) in _REPORTS and isinstance(record.get("params"), dict)

    def finish(self) -> list[Report]:
        return []

    def awaits_results(self, session: str) -> bool:
        return False

    def _translate(self, record: Record) -> Iterator[Report]:
        if self.recognises(record):
            with suppress(msgspec.ValidationError, UnicodeEncodeError):
                report = msgspec.convert(record["params"], _REPORTS[record["method"]])
                if self.conversation is None:
                    self.main = self.conversation = report.session
                yield report
