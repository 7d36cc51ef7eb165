"""The memory that sessions hold. Each function prints its table and returns its targets."""

import gc
import itertools
import sys
import time
import types

from unstuck import Guard

from .library import report_to
from .report import Unsound, table, target
from .serving import line, served
from .texts import MB
from .traffic import Agents, looping_response

_STAGES_MB = (1, 10, 100)
_SAMPLES_PER_STAGE = 25
_SESSIONS = 1000
_MESSAGES_EACH = 400


def _reachable(root):
    """Every object that `root` keeps alive, by id. Code, classes and modules belong to the program."""
    found, waiting = {}, [root]
    while waiting:
        item = waiting.pop()
        if id(item) in found or isinstance(item, type | types.ModuleType):
            continue
        found[id(item)] = item
        if isinstance(item, types.FunctionType):
            waiting += item.__closure__ or ()
        else:
            waiting += gc.get_referents(item)
        if isinstance(item, dict):
            # The collector passes over keys that are all strings.
            waiting += item
    return found


def deep_size(root):
    return sum(map(sys.getsizeof, _reachable(root).values()))


def _peaks(guard, reports):
    """The largest size seen in each stage of the stream."""
    streamed, peaks = 0, []
    for start, end in itertools.pairwise((0, *_STAGES_MB)):
        sizes = []
        for sample in range(1, _SAMPLES_PER_STAGE + 1):
            while streamed < (start + (end - start) * sample / _SAMPLES_PER_STAGE) * MB:
                method, params = next(reports)
                streamed += len(params["text"]) if method == "stream/delta" else 0
                if events := report_to(guard, method, params):
                    raise Unsound(f"a healthy session was flagged: {events[0]}")
            sizes.append(deep_size(guard))
        peaks.append(max(sizes))
    if not [event for report in looping_response() for event in report_to(guard, *report)]:
        raise Unsound("the guard had stopped watching the busy session")
    return peaks


def busy_session():
    """The summed size of all that a `Guard` keeps alive, in one epoch."""
    agents, guard = Agents(), Guard()
    work = agents.work(delta_chars=256, thinking_chars=4000, result_chars=4000)
    peaks = {"turn after turn, with calls and runs": _peaks(guard, work)}
    guard = Guard()
    for report in itertools.islice(agents.work(delta_chars=256, thinking_chars=400, result_chars=4000), 5000):
        report_to(guard, *report)
    peaks["after 5,000 reports, one endless response on three channels"] = _peaks(
        guard, agents.endless_response(256)
    )
    rows = [[name, *(f"{size / 1000:,.0f} KB" for size in sizes)] for name, sizes in peaks.items()]
    table("Peak size of one session", ["session", *(f"up to {mb} MB" for mb in _STAGES_MB)], rows)
    largest = max(map(max, peaks.values()))
    growth = max(max(sizes) / sizes[0] - 1 for sizes in peaks.values())
    return [
        target("memory of a busy session", "1 MB or less", f"{largest / MB:.2f} MB", largest <= MB),
        target("the same, 1 MB to 100 MB streamed", "flat within 20%", f"{growth:+.0%}", growth <= 0.2),
    ]


def interleaved(sessions, count):
    """`count` reports of each session, taking one from each in turn."""
    return b"".join(
        line(method, {"session": name, **params})
        for reports in itertools.islice(zip(*sessions.values(), strict=False), count)
        for name, (method, params) in zip(sessions, reports, strict=True)
    )


def many_sessions():
    """The growth of one daemon's resident memory. Then ten sessions loop, and only those may be flagged."""
    agents = Agents()
    sessions = {
        f"s{number}": agents.work(delta_chars=64, thinking_chars=1200, result_chars=2000)
        for number in range(_SESSIONS)
    }
    lines = interleaved(sessions, _MESSAGES_EACH)
    looping = {name: looping_response() for name in list(sessions)[::100]}
    with served() as daemon:
        empty, start = daemon.resident_bytes(), time.perf_counter()
        events = daemon.exchange(lines)
        seconds, full = time.perf_counter() - start, daemon.resident_bytes()
        events += daemon.exchange(interleaved(looping, None))
        held = len(daemon.ask("sessions/list")["sessions"])
    flagged = {event["session"] for event in events}
    if flagged != set(looping) or held != _SESSIONS:
        raise Unsound(f"of {held} sessions, the verdict is wrong for {sorted(flagged ^ set(looping))}")
    each = (full - empty) / _SESSIONS
    measured = (
        f"{each / 1000:.0f} KB each, {full / MB:.0f} MB in all; "
        f"{_SESSIONS * _MESSAGES_EACH / seconds:,.0f} messages a second"
    )
    return [
        target(
            "1,000 interleaved sessions in one daemon",
            "right verdicts, 1 MB each or less",
            measured,
            each <= MB,
        )
    ]
