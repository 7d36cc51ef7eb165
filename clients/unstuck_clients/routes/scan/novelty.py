"""Which steps of a flagged run brought something new, and which repeated."""

from dataclasses import dataclass
from typing import Literal

from unstuck.for_clients import Config
from unstuck_protocol import Prompt, RunEnd, StreamDelta, StreamEnd, ToolResult

from ...formats.transcripts.run import Run
from .excerpts import words_of
from .replay import PlacedDetection, Replay, replay

StepState = Literal["prompt", "new", "repeated", "other"]


@dataclass(frozen=True, slots=True)
class Novelty:
    states: list[StepState]
    # The steps that show what came of a decision: results, and replies that end a run.
    outcomes: set[int]
    # What a guard that is never stopped finds.
    findings: list[PlacedDetection]
    instructions: list[int]


def judge_steps(run: Run, played: Replay, config: Config) -> Novelty:
    watched = played
    if any(finding.action == "stop" for finding in played.findings):
        # A stopped guard looks no further, so one that never acts is asked what was new.
        watched = replay(run, config.under(Config({"policy": ("ignore",), "weak_policy": "ignore"})))
    states: list[StepState] = []
    replies: set[int] = set()
    ends: set[int] = set()
    instructions = set(watched.instructions)
    for index, step in enumerate(run.steps):
        kinds = set(map(type, step.reports))
        if index in instructions:
            replies.clear()
        if RunEnd in kinds:
            ends.add(index)
        if index in watched.news:
            states.append("new" if watched.news[index] else "repeated")
        elif Prompt in kinds:
            states.append("prompt")
        elif kinds & {StreamDelta, StreamEnd, RunEnd} and ToolResult not in kinds:
            reply = hash(tuple(words_of(step)))
            states.append("repeated" if reply in replies else "new")
            replies.add(reply)
        else:
            states.append("other")
    _judge_responses(states, watched.news)
    for finding in [*played.findings, *watched.findings]:
        if not finding.detection.chars and finding.step in ends:
            # A rule over whole runs may find the same reply in other words.
            for index in sorted(ends.intersection(range(finding.onset, finding.step + 1)))[1:]:
                states[index] = "repeated" if states[index] == "new" else states[index]
    loops = [finding for finding in watched.findings if finding.detection.evidence != "notice"]
    return Novelty(states, ends | set(watched.news), loops, watched.instructions)


def _judge_responses(states: list[StepState], news: dict[int, bool]) -> None:
    """A response that calls tools is as new as their results."""
    brought_news: bool | None = None
    for index in reversed(range(len(states))):
        if index in news:
            brought_news = brought_news or news[index]
        else:
            if brought_news is not None and states[index] in ("new", "repeated"):
                states[index] = "new" if brought_news else "repeated"
            brought_news = None
