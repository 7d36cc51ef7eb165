"""Reports of unstuck's own protocol, one JSON-RPC message a line. Other messages are passed over."""

from contextlib import suppress
from typing import get_args

import msgspec

from unstuck_protocol import Report

from ..fields import Record, as_text
from .translator import Translator

_REPORTS: dict[str, type[Report]] = {report.method: report for report in get_args(Report)}


class ProtocolStream(Translator):
    format = "protocol"

    @staticmethod
    def recognises(record: Record) -> bool:
        return as_text(record.get("method")) in _REPORTS and isinstance(record.get("params"), dict)

    def _translate(self, record: Record) -> None:
        if self.recognises(record):
            with suppress(msgspec.ValidationError, UnicodeEncodeError):
                report = msgspec.convert(record["params"], _REPORTS[record["method"]])
                if self.conversation is None:
                    self.main = self.conversation = report.session
                self._agent.reports.append(report)
