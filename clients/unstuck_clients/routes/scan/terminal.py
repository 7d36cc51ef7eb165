"""The two outputs on stdout, and the progress bar."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from ...printable import printable
from .excerpts import CHANNELS
from .paths import STDIN, File
from .phrases import ACTIONS, clipped, counted, guarded, guarded_runs, repeated, steps_and_text, tokens
from .replay import PlacedDetection
from .scanned_run import ScannedRun
from .totals import Totals
from .waste import Amount

_LONG_JOB_BYTES = 1024 * 1024
_COLOURS = {"correct": "yellow", "stop": "red", "notify": "cyan"}


def print_json(scanned: ScannedRun) -> None:
    detections = [
        {
            "kind": finding.detection.kind,
            "reason": finding.detection.reason,
            "step": finding.step,
            "action": finding.action,
            "chars": finding.detection.chars,
            "onset": finding.onset,
        }
        for finding in scanned.findings
    ]
    line = {"file": scanned.file, "run": scanned.run, "steps": scanned.steps, "detections": detections}
    print(json.dumps(line), flush=True)


def print_run(scanned: ScannedRun) -> None:
    if not scanned.shown:
        return
    name = clipped(printable(scanned.run), 200)
    lines = [f"{_styled(printable(scanned.file), bold=True)}, run {name} ({counted(scanned.steps, 'step')})"]
    for finding, waste in scanned.shown:
        action = _styled(ACTIONS[finding.action].ljust(10), _COLOURS[finding.action], bold=True)
        lines += [
            f"  {action}  {_place(finding)}: {finding.detection.kind}",
            f"              {printable(finding.detection.reason)}",
            f"              {_styled(_onset(finding, waste), dim=True)}",
        ]
    if scanned.own_messages:
        lines.append(f"  {guarded(scanned.own_messages)}")
    print(*lines, sep="\n", end="\n\n", flush=True)


def _place(finding: PlacedDetection) -> str:
    detection = finding.detection
    if detection.chars and detection.onset.channel:
        return (
            f"step {finding.step}, character {detection.chars:,} of the {CHANNELS[detection.onset.channel]}"
        )
    return f"step {finding.step}"


def _onset(finding: PlacedDetection, waste: Amount) -> str:
    detection = finding.detection
    place = f"character {detection.onset.offset:,}" if detection.chars else f"step {finding.onset}"
    return f"It began at {place}; {repeated(waste)}."


def print_summary(totals: Totals) -> None:
    scanned = f"{counted(totals.runs, 'run')} ({counted(totals.steps, 'step')})"
    found = f"{totals.looped:,} looped" if totals.looped else "no loops"
    if totals.switched_off:
        found = "none was judged, since the settings switch unstuck off"
    if totals.stopped:
        found += f", {totals.stopped:,} of them as far as a stop"
    if totals.noticed:
        found += f"; {totals.noticed:,} got only a notice"
    opening = f"Scanned {scanned} in {counted(len(totals.files), 'file')}: {found}."
    lines = [_styled(opening if totals.runs else "No runs were scanned.", bold=True)]
    if totals.let_be:
        lines.append(f"Under these settings, {totals.let_be:,} of them would get no correction or stop.")
    if totals.flagged:
        lines += [
            "Flagged runs, by rule (one run can meet several):",
            *(f"{runs:>7,}  {rule}" for rule, runs in totals.by_rule),
            f"What repeated in them: {steps_and_text(totals.waste)}.",
        ]
    if totals.with_tokens:
        covered = f"{totals.with_tokens:,} of {counted(totals.flagged, 'flagged run')}"
        lines.append(f"Those steps took {tokens(totals.waste)}, in the {covered} with tokens on record.")
    if totals.guarded:
        lines.append(guarded_runs(totals.guarded))
    if totals.cut_in and totals.unguarded:
        which = "The other recordings" if totals.guarded else "The recordings"
        lines.append(
            _styled(f"{which} go on without the correction; a live agent may have recovered.", dim=True)
        )
    if totals.skipped:
        lines.append(
            f"Passed over {counted(totals.skipped, 'other file')} with no transcript in the folders."
        )
    if totals.troubled_files:
        lines.append(
            _styled(f"{counted(len(totals.troubled_files), 'path')} could not be scanned in full.", "red")
        )
    print(*lines, sep="\n", flush=True)


def warn(text: str) -> None:
    print(f"unstuck: {printable(text)}", file=sys.stderr, flush=True)


def _styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None)


@contextmanager
def progress_bar(files: Sequence[File]) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the number of bytes just read."""
    sizes = [file.size for file in files if not file.problem]
    total = None if None in sizes else sum(size or 0 for size in sizes)
    typing = any(file.name == STDIN for file in files) and sys.stdin is not None and sys.stdin.isatty()
    if typing or not sys.stderr.isatty() or (total is not None and total < _LONG_JOB_BYTES):
        yield lambda size: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = "Scanning", BarColumn(), DownloadColumn(), TimeRemainingColumn()
    console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=total)
        yield lambda size: bar.advance(task, size)
