"""A scripted agent behind the public `Guard`."""

# ruff: noqa: SIM905

from typing import NamedTuple
from zlib import crc32

from unstuck import Guard
from unstuck_protocol import Detected

NAMES = (
    "alder birch cedar dogwood elm fir ginkgo hazel ironwood juniper kapok larch maple nutmeg oak pine "
    "quince rowan spruce teak upas viburnum willow yew"
).split()
COMPACTION = "compaction"


class Step(NamedTuple):
    name: str
    args: object
    result: str
    error: bool | None = None
    text: str = ""
    thinking: str = ""
    duration_s: float | None = None


class Finding(NamedTuple):
    calls: int
    kind: str
    action: str


def sh(command, result="", **more):
    return Step("bash", {"command": command}, result, **more)


def edit(path, old, new):
    return Step("edit", {"path": path, "old": old, "new": new}, "Edit applied.")


def grep(pattern, path="src", result="No matches found"):
    return Step("grep", {"pattern": pattern, "path": path}, result)


def source(start, count, tag="tree"):
    return "\n".join(f"{n}: {tag}_{n} = plant({n * 7})" for n in range(start, start + count))


def read(path="forest.py", offset=1, limit=40):
    return Step("read", {"path": path, "offset": offset, "limit": limit}, source(offset, limit, path))


def fresh(n):
    """A call that always brings news."""
    return sh(f"./survey {NAMES[n % len(NAMES)]}-{n}", f"{n * 37 + 5} saplings in plot {n}")


def stamp(n):
    return f"{crc32(str(n).encode()):08x}"


def each(make, count=20):
    """The steps that `make(n)` gives, one or a list, for each n in turn."""
    made = [make(n) for n in range(count)]
    return [step for steps in made for step in (steps if isinstance(steps, list) else [steps])]


def detections(turns, *, marks_turns=True, prompt="Look after the forest.", **settings):
    """Plays `turns`: each a step, a list of parallel steps, or COMPACTION. Yields (calls so far, event)."""
    guard = Guard(**settings)
    guard.prompt(prompt)
    calls = 0
    for turn in turns:
        if turn == COMPACTION:
            yield from _detected(calls, guard.compacted())
            continue
        steps = turn if isinstance(turn, list) else [turn]
        if marks_turns:
            for channel in ("thinking", "text"):
                if said := getattr(steps[0], channel):
                    guard.delta(channel, said)
            guard.end_response()
        for step in steps:
            if step.name:
                calls += 1
                yield from _detected(calls, guard.tool_result(*step[:4], duration_s=step.duration_s))
        if marks_turns:
            yield from _detected(calls, guard.end_turn())
    assert not guard._has_failed  # the guard swallows faults, which would pass for a clean run


def findings(turns, **options):
    return [Finding(calls, it.detection.kind, it.action) for calls, it in detections(turns, **options)]


def first(turns, **options):
    return next(((it.calls, it.kind) for it in findings(turns, **options)), None)


def _detected(calls, events):
    return [(calls, event) for event in events if isinstance(event, Detected)]
