"""Prints how often each way to recover cures a real model's loop. docs/benchmarks.md has the method."""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median

from tests.benchmarks import report
from unstuck import Guard
from unstuck_clients.routes.proxy.recovery import DEFAULT_RECOVERY, Recovery, Remedy

from .judging import exact_repeat, outcome
from .model import SLOTS, Answer, fields_for, llama_server, pieces_from
from .proxy import proxy
from .tape import Tape

_PENALTY = {"frequency_penalty": 0.5}
_SHORT = "[unstuck] Carry on with the request above. Keep it short, and do not repeat any line."
_WITH_OFFER = _SHORT.replace("] ", '] Only if repeating is intended, write "unstuck: deliberate" and why. ')
WAYS: dict[str, Recovery] = {
    "correction": (Remedy(),),
    "keep + correction": (Remedy("keep"),),
    "temperature": (Remedy("drop", False, 0.7),),
    "temperature + penalty": (Remedy("drop", False, 0.7, _PENALTY),),
    "trim + temperature + penalty": (Remedy("trim", False, 0.7, _PENALTY),),
    "short": (Remedy("drop", _SHORT),),
    "short + temperature": (Remedy("drop", _SHORT, 0.7),),
    "short + temperature + penalty": (Remedy("drop", _SHORT, 0.7, _PENALTY),),
    "short + offer + temperature + penalty": (Remedy("drop", _WITH_OFFER, 0.7, _PENALTY),),
    "default": DEFAULT_RECOVERY,
}
_OUTCOMES = ("cured", "did not end", "off the request")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folder", type=Path, default=Path(".tools/cure"), help="for the weights and the answers"
    )
    parser.add_argument("--server", help="the address of a llama-server that is running already")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--loops", type=int, default=30, help="how many of the cut answers to ask for again")
    parser.add_argument("--only", nargs="+", choices=WAYS, default=list(WAYS), metavar="WAY")
    options = parser.parse_args()
    requests = Path(__file__).with_name("requests.txt").read_text().splitlines()
    answers = options.folder / "answers"
    with nullcontext(options.server) if options.server else _own_server(options) as server:
        first = _first_answers(Tape(server, answers), requests)
        _show_cuts(first)
        loops = [request for request, (_, cut) in first.items() if cut][: options.loops]
        if len(loops) < options.loops:
            raise report.Unsound(f"only {len(loops)} answers were cut")
        counts = {way: _recover(Tape(server, answers), WAYS[way], loops) for way in options.only}
    rows = [[way, *(count[each] for each in _OUTCOMES)] for way, count in counts.items()]
    report.table(f"After a cut, of {len(loops)} answers", ["way", *_OUTCOMES], rows)
    if "default" in counts:
        share = counts["default"]["cured"] / len(loops)
        target = report.target("cured by the default before a stop", "70%", f"{share:.0%}", share >= 0.7)
        report.targets("Target", [target])


@contextmanager
def _own_server(options: argparse.Namespace) -> Iterator[str]:
    weights = options.folder / "model.gguf"
    if not weights.exists():
        from .weights import convert  # only this needs the hub's client

        options.folder.mkdir(parents=True, exist_ok=True)
        convert(weights)
    with llama_server(weights, options.threads) as address:
        yield address


def _first_answers(tape: Tape, requests: list[str]) -> dict[str, tuple[Answer, int | None]]:
    """Each answer, and after how many tokens the guard cut it."""

    def ask(request: str) -> tuple[Answer, int | None]:
        guard, answer = Guard(), Answer()
        guard.prompt(request)
        for piece in pieces_from(address, fields_for(request), answer):
            if guard.delta("text", piece):
                return answer, len(answer.tokens)
        return answer, len(answer.tokens) if guard.end_response() else None

    with tape.playing() as address, ThreadPoolExecutor(2 * SLOTS) as pool:
        return dict(zip(requests, pool.map(ask, requests), strict=True))


def _show_cuts(first: dict[str, tuple[Answer, int | None]]) -> None:
    repeats = [(repeat, cut) for answer, cut in first.values() if (repeat := exact_repeat(answer.tokens))]
    delays = [cut - repeat.start for repeat, cut in repeats if cut]
    ended = [cut for answer, cut in first.values() if answer.ending == "stop"]
    rows = [
        ["requests", len(first)],
        ["ended by themselves", len(ended)],
        ["of those, cut at their end", sum(map(bool, ended))],
        ["cut", sum(bool(cut) for _, cut in first.values())],
        ["exact repeats", len(repeats)],
        ["of those, cut", len(delays)],
        ["of those, within 500 tokens of the first copy's start", sum(delay <= 500 for delay in delays)],
        ["median tokens to the cut", median(delays) if delays else "-"],
    ]
    report.table("First answers", ["measure", "count"], rows)


def _recover(tape: Tape, recovery: Recovery, requests: list[str]) -> Counter[str]:
    def ask(request: str) -> str:
        seen = Answer()
        list(pieces_from(address, fields_for(request), seen))
        takes = tape.takes[request]
        if len(takes) < 2:
            raise report.Unsound(f"the proxy did not ask again for: {request}")
        begun, last = takes[-1]
        return outcome(request, Answer(re.findall(r"\s*\S+", begun) + last.tokens, seen.ending))

    with (
        tape.playing() as upstream,
        proxy(upstream, recovery) as address,
        ThreadPoolExecutor(2 * SLOTS) as pool,
    ):
        return Counter(pool.map(ask, requests))


if __name__ == "__main__":
    main()
