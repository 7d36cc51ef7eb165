"""Writes the page. Scanned runs wait in nameless files, so that memory does not grow with their number."""

import os
import pickle
import tempfile
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from ...printable import printable
from . import phrases
from .scanned_run import Remark, ScannedRun
from .totals import Totals

# A browser chokes on far longer lists.
MAX_FLAGGED, MAX_CLEAN, MAX_REMARKS = 1000, 10_000, 1000
# Line ends and tabs, and the joiners and spaces that ordinary text and emoji need.
_HARMLESS = "\n\t\u200c\u200d\u00a0\u202f\u3000"


class _Spool:
    """Keeps the first `limit` items, and counts the others."""

    def __init__(self, limit: int) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the page)
        self._limit = limit
        self.kept = self.dropped = 0

    def add(self, item: ScannedRun | Remark) -> None:
        if self.kept < self._limit:
            self.kept += 1
            pickle.dump(item, self._file)
        else:
            self.dropped += 1

    def __iter__(self) -> Iterator[ScannedRun | Remark]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self.kept))


class Page:
    def __init__(self) -> None:
        self._flagged, self._clean, self._remarks = (
            _Spool(MAX_FLAGGED),
            _Spool(MAX_CLEAN),
            _Spool(MAX_REMARKS),
        )

    def add(self, outcome: ScannedRun | Remark) -> None:
        if isinstance(outcome, Remark):
            self._remarks.add(outcome)
        else:
            (self._flagged if outcome.shown else self._clean).add(outcome)

    def write(self, path: Path, totals: Totals) -> None:
        from jinja2 import Environment, StrictUndefined
        from markupsafe import Markup

        environment = Environment(
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=_as_text,
        )
        environment.filters |= {"number": "{:,}".format, "clipped": phrases.clipped}
        environment.filters |= {"basename": os.path.basename, "dirname": os.path.dirname}
        style, script = _asset("page.css"), _asset("page.js")
        parts = environment.from_string(_asset("page.html")).generate(
            style=Markup(style),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            totals=totals,
            flagged=self._flagged,
            clean=self._clean,
            remarks=self._remarks,
            words=phrases,
        )
        with path.open("w", encoding="utf-8", newline="\n") as page:
            page.writelines(parts)


def _as_text(value: object) -> object:
    if type(value) is str:
        return printable(value.replace("\r\n", "\n"), _HARMLESS)
    return value


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
