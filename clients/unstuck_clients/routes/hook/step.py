"""What a host's hook event means, and what is to be said in return."""

import json
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]
# A method, and its params other than the session.
Message = tuple[str, Json]

TURN_END: Message = ("turn/end", {})
COMPACTED: Message = ("context/compacted", {})

_DIGITS_AS_LETTERS = str.maketrans("0123456789abcdef", "ghijklmnopqrstuv")


class Step:
    def __init__(
        self,
        *reports: Message,
        subagent: str | None = None,
        reaches_model: bool = False,
        ends_run: bool = False,
        host_corrects: bool = False,
        finished: str | None = None,
    ) -> None:
        self.reports = reports
        self.subagent = subagent
        # The answer to this event can add context.
        self.reaches_model = reaches_model
        # Words for the model would make it run again.
        self.ends_run = ends_run
        # The host's own guard is about to warn the model, so we do not.
        self.host_corrects = host_corrects
        # A subagent that has come to its end.
        self.finished = finished


class Verdict:
    def __init__(self) -> None:
        self.stop: str | None = None
        self.for_model: list[str] = []
        self.for_person: list[str] = []

    def as_output(self, event_name: str, *, keep_going: str | None) -> Json:
        """The answer in the hosts' shared shape. `keep_going` is the decision that prolongs a run."""
        output: Json = {"systemMessage": "\n".join(self.for_person)} if self.for_person else {}
        context = "\n\n".join(self.for_model)
        if self.stop:
            return output | {"continue": False, "stopReason": self.stop}
        if context and keep_going:
            return output | {"decision": keep_going, "reason": context}
        if context:
            output["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": context}
        return output


def prompt(text: object, origin: str | None = None) -> Message:
    return "prompt", {"text": text_of(text), "origin": origin}


def tool_result(name: object, args: object, result: str, *, error: bool | None = None) -> Message:
    return "tool/result", {"name": str(name), "args": args, "result": result, "error": error}


def digest(value: object) -> str:
    """Letters only, since the rules set aside whatever looks like an id or a count."""
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return f"{crc32(text.encode(errors='replace')):08x}".translate(_DIGITS_AS_LETTERS)


def text_of(content: object) -> str:
    """What the model reads of a result: text, a list of parts, or a tool's own JSON."""
    match content:
        case None:
            return ""
        case str():
            return content
        case [{"type": str()} | {"text": str()} | {"inlineData": _}, *_]:
            return "\n".join(map(text_of, content))
        case {"text": str(text)} if set(content) <= {"text", "type", "cache_control"}:  # type: ignore[call-overload]
            return text
        case {"type": "image" | "input_image" | "document"} | {"inlineData": _}:
            return f"attachment {digest(content)}"
        case {"content": list(parts)}:
            return text_of(parts)
        case _:
            return json.dumps(content, ensure_ascii=False, indent=0)
