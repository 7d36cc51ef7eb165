"""All that the page can show of one flagged run, packed. The browser unpacks it when the run is opened."""

import json
import zlib
from base64 import b64encode
from bisect import bisect_left
from typing import Any

from ...formats.transcripts.run import Run
from .excerpts import CHANNELS, arguments_of, both_ends, calls_of, channel_text, plain, words_of
from .novelty import Novelty
from .phrases import ACTIONS, repeated
from .replay import PlacedDetection
from .text_loop import TextLoop
from .waste import Waste

MAX_FINDINGS = 20
# The steps nearest to a finding are served first: up to this many characters of the run's distinct
# text, each text may be this long.
_ALLOWANCES = ((200_000, 20_000), (300_000, 600))
_LEAST_CHARS = 100
_LEFT_OUT = "\n[{:,} characters are not on this page]\n"
_LEAD_CHARS, _QUOTED_CHARS, _FOLD_CHARS = 120, 280, 10_000
# Shorter repeats occur in any prose.
_TELLING_CHARS = 60
_BAR_PARTS = 120


class _Texts:
    """Each distinct text is kept once, and steps hold its number."""

    def __init__(self) -> None:
        self.kept: list[str] = []
        self._numbers: dict[str, int] = {}
        self._chars = 0

    def add(self, text: str) -> int:
        if text not in self._numbers:
            limit = next((each for total, each in _ALLOWANCES if self._chars < total), _LEAST_CHARS)
            self._numbers[text] = len(self.kept)
            self.kept.append(both_ends(text, limit, _LEFT_OUT).strip("\n").rstrip())
            self._chars += len(self.kept[-1])
        return self._numbers[text]


def pack_timeline(
    run: Run, findings: list[tuple[PlacedDetection, Waste]], gravest: int, novelty: Novelty
) -> str:
    """JSON, deflated and in base 64. `assets/steps.js` reads it. The list names the `gravest` finding."""
    states = list(novelty.states)
    wasted = {step for _, waste in findings for step in waste.steps}
    for finding, waste in findings:
        if waste.in_text:
            states[finding.step] = "repeated"
            wasted.add(finding.step)
    drawn = findings[:MAX_FINDINGS]
    marks = sorted({step for finding, _ in drawn for step in (finding.onset, finding.step)})

    def distance(step: int) -> int:
        at = bisect_left(marks, step)
        return min(abs(step - mark) for mark in marks[max(at - 1, 0) : at + 1])

    texts = _Texts()
    steps: list[Any] = [None] * len(run.steps)
    for index in sorted(range(len(steps)), key=distance):
        step = run.steps[index]
        calls = [
            [texts.add(call.name), texts.add(arguments_of(call)), texts.add(call.result or ""), call.error]
            for call in calls_of(step)
        ]
        words = [[what, texts.add(text)] for what, text in words_of(step)]
        steps[index] = [states[index], index in wasted, words, calls]
    data = {
        "steps": steps,
        "texts": texts.kept,
        "findings": [_finding(run, finding, waste) for finding, waste in drawn],
        "gravest": gravest,
        "moreFindings": len(findings) - len(drawn),
    }
    return b64encode(zlib.compress(json.dumps(data, ensure_ascii=False).encode())).decode()


def _finding(run: Run, finding: PlacedDetection, waste: Waste) -> dict[str, Any]:
    detection = finding.detection
    described = {
        "action": finding.action,
        "actionName": ACTIONS[finding.action],
        "kind": detection.kind,
        "reason": plain(detection.reason),
        "step": finding.step,
        "onset": finding.onset,
        "waste": repeated(waste.amount),
    }
    if not (waste.in_text and detection.onset.channel):
        return described
    text = channel_text(run.steps[finding.step], detection.onset.channel)
    passage = {
        "channel": CHANNELS[detection.onset.channel],
        "began": detection.onset.offset,
        "found": detection.chars,
        "ended": waste.in_text.end,
        "length": len(text),
        "bar": _bar(len(text), waste.in_text),
        "quote": _quote(text, waste.in_text),
    }
    return described | {"passage": passage}


def _bar(length: int, loop: TextLoop) -> list[bool]:
    """For each equal part of the response: is most of it repeated?"""
    size = length / _BAR_PARTS
    parts = [0.0] * (_BAR_PARTS + 1)
    for repeat in loop.repeats:
        for part in range(int(repeat.start / size), int(repeat.end / size) + 1):
            parts[part] += min(repeat.end, (part + 1) * size) - max(repeat.start, part * size)
    return [chars > size / 2 for chars in parts[:-1]]


def _quote(text: str, loop: TextLoop) -> list[tuple[bool, list[tuple[str, bool]]]]:
    """The whole text in stretches, each folded or not, whose pieces are marked where they repeat.

    Unfolded are the first repeat, the place that it repeats, and the end of the loop.
    """
    first = max(loop.repeats, key=lambda repeat: min(repeat.end - repeat.start, _TELLING_CHARS))
    windows = [(at - _LEAD_CHARS, at + _QUOTED_CHARS) for at in (first.source, first.start)]
    windows.append((loop.end - _LEAD_CHARS, loop.end + _LEAD_CHARS))
    stretches: list[tuple[bool, list[tuple[str, bool]]]] = []
    at = 0
    for start, end in [*sorted(windows), (len(text), len(text))]:
        if start - at > _LEAD_CHARS:
            start = _between_words(text, start)
            stretches.append((True, _pieces(text, at, start, loop)))
            at = start
        if (end := _between_words(text, end)) > at:
            stretches.append((False, _pieces(text, at, end, loop)))
            at = end
    return stretches


def _between_words(text: str, at: int) -> int:
    return len(text) if at >= len(text) else text.rfind(" ", max(at - 20, 0), at) + 1 or at


def _pieces(text: str, start: int, end: int, loop: TextLoop) -> list[tuple[str, bool]]:
    if end - start > _FOLD_CHARS:
        half = _FOLD_CHARS // 2
        gap = _LEFT_OUT.format(end - start - _FOLD_CHARS), False
        return [*_pieces(text, start, start + half, loop), gap, *_pieces(text, end - half, end, loop)]
    pieces = []
    for repeat in loop.repeats:
        if repeat.start < end and repeat.end > start:
            middle, stop = max(repeat.start, start), min(repeat.end, end)
            pieces += [(text[start:middle], False), (text[middle:stop], True)]
            start = stop
    return [(plain(piece), marked) for piece, marked in [*pieces, (text[start:end], False)] if piece]
