"""The notation for a rule's example and its healthy twin. The tests play both."""

from collections.abc import Callable
from typing import NamedTuple

from unstuck_protocol import Channel, Prompt, RunEnd, StreamDelta, ToolResult
from unstuck_protocol.reports import Report


class Example(NamedTuple):
    title: str
    turn: Callable[[int], list[Report]]  # what the agent does for the nth time


def word(n: int) -> str:
    """Another word for each number."""
    return "".join(
        "bcdfghklmnprstvz"[(n + 1) * 2654435761 >> at & 15] + "aeiou"[at % 5] for at in (7, 13, 19, 26)
    )


def tool(name: str, result: str, error: bool | None = None, **args: object) -> list[Report]:
    return [ToolResult("", name, args, result, error)]


def shell(command: str, result: str = "", error: bool | None = None) -> list[Report]:
    return tool("bash", result, error, command=command)


def edit(path: str, old: str, new: str) -> list[Report]:
    return tool("edit", "Edit applied.", path=path, old=old, new=new)


def read(path: str, start: int = 1) -> list[Report]:
    return tool("read", "\n".join(f"{path} {n}" for n in range(start, start + 40)), path=path, offset=start)


def says(text: str, channel: Channel = "thinking") -> list[Report]:
    return [StreamDelta("", channel, text)]


def ends(outcome: str, calls: list[Report] | None = None, error: str | None = None) -> list[Report]:
    return [Prompt("", "continue"), *(calls or ()), RunEnd("", outcome, error, actions=None if calls else [])]
