"""The time that streams and tool results take. Each function prints its table and returns its targets."""

import json
import time
from statistics import median, quantiles

import msgspec

from unstuck import Guard
from unstuck_protocol import StreamDelta

from .library import CLOSING_LOOP, Reading, time_reading
from .peers import GEMINI, OH_MY_PI, OPENHANDS, UNWEDGE
from .report import Unsound, table, target
from .serving import line, served
from .texts import HEALTHY, INPUTS, MB, NEEDS_DEFAULT_WINDOW, in_deltas, written
from .traffic import Agents

_ROUNDS = 7
_FLAT = 0.2
_WINDOWS = (24, 960)
_RESULT_CHARS = 8192


def _ms(seconds):
    return f"{seconds * 1000:,.1f} ms"


def _peer_seconds(ask, name, messages, **options):
    answer = ask(messages, **options)
    if answer["cut"]:
        raise Unsound(f"{name} flagged healthy input at {answer['cut']}")
    return answer["seconds"]


def library(with_peers):
    """CPU time of one response's `Guard.delta` calls: the best round, in turns with oh-my-pi."""
    text = written(INPUTS[HEALTHY], MB)
    deltas = in_deltas(text)
    measure, wanted = "1 MB of healthy thinking, library", "15 times as fast as oh-my-pi (aim: 35)"
    if not with_peers:
        ours = min(time_reading(HEALTHY, deltas) for _ in range(_ROUNDS))
        return [target(measure, wanted, f"{_ms(ours)}; PEERS=1 gives the ratio", None)]

    def peer(ask, name, text=text, **options):
        return _peer_seconds(
            ask, name, [{"role": "assistant", "reasoning_content": text}], piece=16, **options
        )

    with OH_MY_PI.started() as ask:
        rounds = [
            (time_reading(HEALTHY, deltas), peer(ask, "oh-my-pi", exact_only=True), peer(ask, "oh-my-pi"))
            for _ in range(_ROUNDS)
        ]
    with GEMINI.started() as ask:
        # It skips fenced code, and a fence cut between two deltas makes it skip the prose instead.
        gemini = peer(ask, GEMINI.name, text.replace("```", "'''"))
    ours, exact, every = map(min, zip(*rounds, strict=True))
    times = {
        "unstuck, all default rules": ours,
        "oh-my-pi, exact rules only": exact,
        "oh-my-pi, all rules": every,
        "Gemini CLI (one run)": gemini,
    }
    rows = [[name, _ms(seconds), f"{seconds / ours:.1f}"] for name, seconds in times.items()]
    table("1 MB of healthy thinking in 16-byte deltas", ["guard", "time", "times unstuck's"], rows)
    measured = f"{exact / ours:.1f} times ({_ms(ours)} against {_ms(exact)}, exact rules only)"
    return [target(measure, wanted, measured, exact >= 15 * ours)]


def literal_rules():
    """CPU time of the same response with the setting and without: the best round, in turns."""
    deltas = in_deltas(written(INPUTS[HEALTHY], MB))
    rounds = [
        (time_reading(HEALTHY, deltas, literal_rules=True), time_reading(HEALTHY, deltas))
        for _ in range(_ROUNDS)
    ]
    literal, default = map(min, zip(*rounds, strict=True))
    measured = f"{literal / default:.1f} times ({_ms(literal)} against {_ms(default)})"
    return [target("the same with `literal_rules`", "4 times or less", measured, literal <= 4 * default)]


class _Delta(msgspec.Struct):
    jsonrpc: str
    method: str
    params: StreamDelta


def _time_decoding(decoder, lines):
    decode = decoder.decode
    start = time.perf_counter()
    for each in lines:
        decode(each)
    return time.perf_counter() - start


def _time_piping(daemon, lines, chars):
    daemon.ask("prompt", session="s", text="Find out why the build fails.")
    start = time.perf_counter()
    events = daemon.exchange(lines)
    seconds = time.perf_counter() - start
    closing = daemon.ask("stream/delta", session="s", channel="thinking", text=CLOSING_LOOP)["events"]
    if events or not closing or closing[0]["detection"]["chars"] <= chars:
        raise Unsound(f"the daemon did not read healthy thinking to its end: {events or closing}")
    daemon.ask("session/close", session="s")
    return seconds


def pipe():
    """Wall time until a running daemon has read the lines, against only decoding them with msgspec."""
    text = written(INPUTS[HEALTHY], MB)
    lines = [
        line("stream/delta", {"session": "s", "channel": "thinking", "text": each})
        for each in in_deltas(text)
    ]
    joined = b"".join(lines)
    decoders = {"untyped": msgspec.json.Decoder(), "typed": msgspec.json.Decoder(_Delta)}
    with served() as daemon:
        rounds = [
            (
                _time_piping(daemon, joined, len(text)),
                *(_time_decoding(each, lines) for each in decoders.values()),
            )
            for _ in range(3 * _ROUNDS)
        ]
    piped, *baselines = map(min, zip(*rounds, strict=True))
    return [
        target(
            f"the same through the pipe, against {name} decoding",
            "4 times or less",
            f"{piped / baseline:.1f} times ({_ms(piped)} against {_ms(baseline)})",
            piped <= 4 * baseline,
        )
        for name, baseline in zip(decoders, baselines, strict=True)
    ]


def _costs_per_mb(name):
    """Each megabyte goes to every contender in turn, so that all meet the same text and the same noise."""
    deltas = in_deltas(written(INPUTS[name], 10 * MB))
    size = len(deltas) // 10
    parts = [deltas[start : start + size] for start in range(0, 10 * size, size)]
    windows = [window for window in _WINDOWS if name != NEEDS_DEFAULT_WINDOW or window > 96]
    best = {}
    for _ in range(2):
        long = Reading(name)
        for index, part in enumerate(parts):
            times = {"1 MB": time_reading(name, part), "10 MB": long.time(part)}
            times |= {window: time_reading(name, part, window_words=window) for window in windows}
            for column, seconds in times.items():
                kept = best.setdefault(column, {})
                kept[index] = min(seconds, kept.get(index, seconds))
        long.prove_read()
    return {column: sum(kept.values()) / 10 for column, kept in best.items()}


def _spread(costs, columns):
    present = [costs[column] for column in columns if column in costs]
    return max(present) / min(present) - 1


def flatness():
    """CPU time per MB. A spread is the dearest over the cheapest."""
    costs = {name: _costs_per_mb(name) for name in INPUTS}
    against_healthy = {name: each["1 MB"] / costs[HEALTHY]["1 MB"] for name, each in costs.items()}
    columns = ["1 MB", "10 MB", *_WINDOWS]
    rows = [
        [
            name,
            *(_ms(each[column]) if column in each else "-" for column in columns),
            f"{against_healthy[name]:.2f}",
        ]
        for name, each in costs.items()
    ]
    header = ["input", "1 MB", "10 MB", *(f"1 MB, window {window}" for window in _WINDOWS), "times healthy"]
    table("Time per MB", header, rows)

    def widest(measure, spreads, wording):
        name = max(spreads, key=spreads.get)
        return target(
            measure, "flat within 20%", f"{spreads[name]:.0%} {wording} ({name})", spreads[name] <= _FLAT
        )

    sweeps = {"`window_words` 24 to 960": ["1 MB", *_WINDOWS], "1 MB to 10 MB": ["1 MB", "10 MB"]}
    return [
        *(
            widest(
                f"cost per byte, {sweep}", {name: _spread(costs[name], over) for name in costs}, "at worst"
            )
            for sweep, over in sweeps.items()
        ),
        widest(
            "cost per byte, slow input against healthy",
            {name: ratio - 1 for name, ratio in against_healthy.items()},
            "more at worst",
        ),
    ]


def _latencies(daemon, session, calls):
    daemon.ask("prompt", session=session, text="Find out why the build fails.")
    for request in [line("tool/result", {"session": session, **call}, 1) for call in calls]:
        start = time.perf_counter()
        answer = daemon.round_trip(request)
        yield time.perf_counter() - start
        if json.loads(answer).get("result") != {"events": []}:
            raise Unsound(f"a healthy call was answered with {answer}")


def tool_results(with_peers):
    """Wall time of a request and its answer through the pipes: the median of five rounds' p99."""
    agents = Agents()
    calls = [agents.call(number, _RESULT_CHARS) for number in range(1000)]
    with served() as daemon:
        rounds = [quantiles(_latencies(daemon, f"s{number}", calls), n=100) for number in range(5)]
    p50, p99 = (median(each[percent - 1] for each in rounds) for percent in (50, 99))
    if with_peers:
        _show_calls_beside_peers(calls[:200])
    measured = f"{p99 * 1000:.2f} ms (median {p50 * 1000:.2f} ms)"
    return [target("`tool/result` request with 8 KB of output", "2 ms at p99", measured, p99 <= 0.002)]


def _time_calls(calls):
    guard = Guard()
    start = time.process_time()
    if any(guard.tool_result(**call) for call in calls):
        raise Unsound("a healthy call was flagged")
    return time.process_time() - start


def _show_calls_beside_peers(calls):
    messages = [{"role": "user", "content": "Find out why the build fails."}]
    for number, call in enumerate(calls):
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        messages.append({"role": "assistant", "tool_calls": [{"id": f"c{number}", "function": function}]})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": call["result"]})
    times = {"unstuck": min(_time_calls(calls) for _ in range(_ROUNDS))}
    for peer in (GEMINI, OPENHANDS, UNWEDGE):
        with peer.started() as ask:
            times[peer.name] = min(_peer_seconds(ask, peer.name, messages) for _ in range(_ROUNDS))
    rows = [[name, f"{seconds / len(calls) * 1000:.3f} ms"] for name, seconds in times.items()]
    table("A call with 8 KB of output, in process", ["guard", "mean time"], rows)
