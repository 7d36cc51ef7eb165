"""Writes the page. Timelines wait in a nameless file, so that memory does not grow with their size."""

import heapq
import os
import tempfile
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from unstuck.for_clients import explain

from . import phrases
from .excerpts import plain
from .paths import STDIN
from .scanned_run import Remark, ScannedRun
from .totals import Totals

# A browser chokes on far longer lists.
MAX_FLAGGED, MAX_CLEAN, MAX_REMARKS = 1000, 10_000, 1000
_SCRIPTS = ("text.js", "steps.js", "findings.js", "list.js", "page.js")


@dataclass(order=True, frozen=True, slots=True)
class _Row:
    # Greater is more wasteful, and among equals the earlier file wins.
    rank: tuple[int, int, int]
    scanned: ScannedRun = field(compare=False)
    anchor: str = field(compare=False)
    # When it began, or else when its file was saved.
    time: float | None = field(compare=False)
    timeline_at: int = field(compare=False)


class Page:
    def __init__(self) -> None:
        self._timelines = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the page)
        self._flagged: list[_Row] = []
        self._clean: list[_Row] = []
        self._remarks: list[Remark] = []
        self._anchors: Counter[str] = Counter()
        self._runs = self._all_remarks = 0

    def add(self, outcome: ScannedRun | Remark) -> None:
        if isinstance(outcome, Remark):
            self._all_remarks += 1
            if len(self._remarks) < MAX_REMARKS:
                self._remarks.append(outcome)
            return
        self._runs += 1
        rank = outcome.waste.chars, outcome.waste.steps, -self._runs
        scanned, when = replace(outcome, timeline=""), outcome.began or _saved_at(outcome.file)
        row = _Row(rank, scanned, self._anchor(outcome), when, self._timelines.tell())
        if not outcome.shown:
            if len(self._clean) < MAX_CLEAN:
                self._clean.append(row)
            return
        keep = heapq.heappush if len(self._flagged) < MAX_FLAGGED else heapq.heappushpop
        if keep(self._flagged, row) is not row:
            self._timelines.write(f"{outcome.timeline}\n".encode())

    def _anchor(self, scanned: ScannedRun) -> str:
        """From what stays the same as a run grows, other runs come and go, and the settings change."""
        # A run with a date is known wherever its file is moved to.
        place = scanned.began or (scanned.file != STDIN and os.path.realpath(scanned.file))
        name = scanned.run if isinstance(scanned.run, str) else None
        anchor = sha256(ascii((place, name, scanned.prompt)).encode()).hexdigest()[:12]
        self._anchors[anchor] += 1
        return f"run-{anchor}" if self._anchors[anchor] == 1 else f"run-{anchor}-{self._anchors[anchor]}"

    def _read_timelines(self) -> Iterator[tuple[str, bytes]]:
        for row in sorted(self._flagged, reverse=True):
            self._timelines.seek(row.timeline_at)
            yield row.anchor, self._timelines.readline()

    def write(self, path: Path, totals: Totals) -> None:
        from jinja2 import Environment, StrictUndefined
        from markupsafe import Markup

        environment = Environment(
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: plain(value) if type(value) is str else value,
        )
        environment.filters |= {"number": "{:,}".format, "clipped": phrases.clipped, "date": _date}
        environment.filters |= {"basename": os.path.basename, "explained": explain}
        script = "".join(map(_asset, _SCRIPTS))
        parts = environment.from_string(_asset("page.html")).generate(
            style=Markup(_asset("page.css")),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            totals=totals,
            flagged=sorted(self._flagged, reverse=True),
            timelines=((anchor, Markup(packed.decode())) for anchor, packed in self._read_timelines()),
            clean=self._clean,
            remarks=self._remarks,
            all_remarks=self._all_remarks,
            words=phrases,
            zip=zip,
        )
        with self._timelines, path.open("w", encoding="utf-8", newline="\n") as page:
            page.writelines(parts)


def _saved_at(file: str) -> float | None:
    with suppress(OSError):
        return None if file == STDIN else Path(file).stat().st_mtime
    return None


def _date(seconds: float) -> str:
    with suppress(OverflowError, OSError, ValueError):
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
    return "no date"


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
