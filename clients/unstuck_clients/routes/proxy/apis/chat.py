"""OpenAI Chat Completions. Its chunks have no envelope, so a second response only needs the first's id."""

from ....formats.apis.deltas import chat_deltas
from ....formats.fields import Record, as_record, as_records, as_text, identifier
from ..sse import Frame, frame_of
from .api import Api, Failure, Milestone

_THINKING = ("reasoning_content", "reasoning", "thinking")


class Chat(Api):
    path_ending = "/chat/completions"
    unsigned = True
    deltas = staticmethod(chat_deltas)

    def __init__(self) -> None:
        super().__init__()
        self._identity: Record = {}
        self._has_role = False
        self._last_delta: Record = {}

    @staticmethod
    def why_unreadable(request: Record) -> str | None:
        return None if request.get("n") in (None, 1) else "they ask for several choices"

    @staticmethod
    def wants_json(request: Record) -> bool:
        return as_text(as_record(request.get("response_format")).get("type")).startswith("json")

    @staticmethod
    def answer_of(response: Record) -> list[Record]:
        return [{"role": "assistant"} | as_record(_choice(response).get("message"))]

    @staticmethod
    def milestones(event: Record) -> tuple[Milestone, ...]:
        choice = _choice(event)
        call: tuple[Milestone, ...] = ("call",) if _calls(choice) else ()
        return (*call, "end") if choice.get("finish_reason") else call

    def passed(self, event: Record) -> None:
        if not (choice := _choice(event)):
            return
        if not self._identity:
            self._identity = {key: event[key] for key in ("id", "object", "created", "model") if key in event}
        self._last_delta = as_record(choice.get("delta"))
        self._has_role = self._has_role or bool(self._last_delta.get("role"))
        for call in _calls(choice):
            self.can_join = False
            if name := as_text(as_record(call.get("function", call)).get("name")):
                self.calls.append((identifier(call.get("id")), name))

    def seam(self, text: str, thought: str) -> list[Frame]:
        delta = {key: thought for key in _THINKING if thought and self._last_delta.get(key)}
        delta |= {"content": text} if text else {}
        choice = {"index": 0, "delta": delta, "finish_reason": None}
        return [frame_of(self._identity | {"choices": [choice]})] if delta else []

    def joined(self, frame: Frame) -> Frame | None:
        if "choices" not in frame.payload:
            return frame
        if self._has_role:
            # Clients add a delta's strings up, the role too.
            as_record(_choice(frame.payload).get("delta")).pop("role", None)
        return frame_of(frame.payload | self._identity)

    def error_frames(self, failure: Failure) -> list[Frame]:
        return [frame_of(self.error_body(failure))]


def _choice(event: Record) -> Record:
    choices = event.get("choices")
    return as_record(choices[0]) if choices and isinstance(choices, list) else {}


def _calls(choice: Record) -> list[Record]:
    delta = as_record(choice.get("delta"))
    if delta.get("function_call"):
        return [as_record(delta["function_call"])]
    return as_records(delta["tool_calls"]) if "tool_calls" in delta else []
