"""Reads labelled runs, and finds where unstuck cuts each."""

import gzip
import json
from dataclasses import dataclass, field
from typing import NamedTuple

from unstuck.for_clients import Config
from unstuck_clients.formats.transcripts.steps import read_messages
from unstuck_clients.routes.scan.replay import replay

from .report import Unsound

SENSITIVITIES = {
    "unstuck cautious": {"sensitivity": "cautious"},
    "unstuck balanced": {},
    "unstuck eager": {"sensitivity": "eager"},
}
SETUPS = {**SENSITIVITIES, "unstuck literal_rules": {"literal_rules": True}}
DEFAULT = "unstuck balanced"


class Cut(NamedTuple):
    """A guard's first intervention: at which message, and after how many of the characters written in it."""

    step: int
    read: int | None
    rule: str = ""
    stops: bool = False


@dataclass
class Run:
    id: str
    source: str
    label: str
    has_calls: bool
    # For each message: the characters that the model wrote, and whether it is a call's result.
    written: list[int]
    is_result: list[bool]
    cuts: dict[str, Cut | None] = field(default_factory=dict)

    def text_saved(self, guard):
        step, read, *_ = self.cuts[guard]
        unread = 0 if read is None else max(self.written[step] - read, 0)
        return (unread + sum(self.written[step + 1 :])) / max(sum(self.written), 1)

    def calls_saved(self, guard):
        return sum(self.is_result[self.cuts[guard].step + 1 :]) / max(sum(self.is_result), 1)


def read_corpus(folder):
    """Gives (source, JSON record) pairs. Undecoded records are cheap to hand to a worker."""
    found = []
    for path in sorted([*folder.glob("runs/*.jsonl"), *folder.glob("runs/*.jsonl.gz")]):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            found += [(path.name.partition(".jsonl")[0], line) for line in lines if line.strip()]
    if not found:
        raise Unsound(f"no runs in {folder / 'runs'}: expected *.jsonl or *.jsonl.gz")
    return found


def read_cases(folder):
    found = []
    for label in ("healthy", "loop"):
        for path in sorted(folder.glob(f"{label}-*.json")):
            record = {**json.loads(path.read_bytes()), "id": path.stem, "label": label}
            found.append(("cases", json.dumps(record).encode()))
    if not found:
        raise Unsound(f"no cases in {folder}: expected loop-*.json and healthy-*.json")
    return found


def judge(entry):
    source, record = entry[0], json.loads(entry[1])
    messages = record["messages"]
    run = Run(
        record["id"],
        source,
        record["label"],
        any(message.get("tool_calls") for message in messages),
        [sum(_channel_lengths(message).values()) for message in messages],
        [message["role"] == "tool" for message in messages],
    )
    reports = read_messages(messages)
    for name, settings in SETUPS.items():
        findings = [each for each in replay(reports, Config(settings)).findings if each.cuts_in]
        run.cuts[name] = _cut(findings, messages) if findings else None
    return run


def _cut(findings, messages):
    first = findings[0]
    read = _characters_read(first.detection, _channel_lengths(messages[first.step]))
    return Cut(first.step, read, first.detection.kind, any(each.action == "stop" for each in findings))


def _characters_read(detection, lengths):
    channel = detection.onset.channel
    # A channel's tail is judged only when the whole response has ended.
    if detection.chars is None or detection.chars >= lengths.get(channel, 0):
        return None
    return sum(list(lengths.values())[: list(lengths).index(channel)]) + detection.chars


def _channel_lengths(message):
    if message["role"] != "assistant":
        return {}
    return {
        "thinking": len(message.get("reasoning_content") or ""),
        "text": len(message.get("content") or ""),
        "tool_args": sum(len(call["function"]["arguments"]) for call in message.get("tool_calls") or []),
    }
