"""Anthropic Messages. A second response loses its `message_start`, and its blocks are numbered on."""

from ....formats.apis.deltas import messages_deltas
from ....formats.fields import Record, as_record, as_text, count, identifier
from ..sse import Frame, frame_of
from .api import Api, Failure, Milestone

_WORDS = ("text", "thinking", "redacted_thinking")


class Messages(Api):
    path_ending = "/v1/messages"
    deltas = staticmethod(messages_deltas)

    def __init__(self) -> None:
        super().__init__()
        self._started = False
        self._blocks = self._earlier_blocks = 0
        self._open: dict[int, str] = {}

    @staticmethod
    def user_message(text: str) -> Record:
        return {"role": "user", "content": [{"type": "text", "text": text}]}

    @staticmethod
    def wants_json(request: Record) -> bool:
        return bool(request.get("output_format") or as_record(request.get("output_config")).get("format"))

    @staticmethod
    def answer_of(response: Record) -> list[Record]:
        return [{"role": "assistant", "content": response.get("content")}]

    @staticmethod
    def error_body(failure: Failure) -> Record:
        kind = "overloaded_error" if failure.passes else "invalid_request_error"
        return {"type": "error", "error": {"type": kind, "message": f"{failure.code}: {failure.message}"}}

    @staticmethod
    def milestones(event: Record) -> tuple[Milestone, ...]:
        match event.get("type"):
            case "content_block_start" if as_record(event.get("content_block")).get("type") == "tool_use":
                return ("call",)
            case "message_delta" | "message_stop":
                return ("end",)
        return ()

    def passed(self, event: Record) -> None:
        match event.get("type"):
            case "content_block_delta":
                if signature := as_text(as_record(event.get("delta")).get("signature")):
                    self.seals.append(signature)
            case "message_start":
                self._started = True
            case "content_block_start":
                block, index = as_record(event.get("content_block")), count(event.get("index"))
                self._open[index], self._blocks = as_text(block.get("type")), index + 1
                self.can_join &= self._open[index] in _WORDS
                self.seals += filter(None, (as_text(block.get(key)) for key in ("data", "signature")))
                if self._open[index].endswith("tool_use"):
                    self.calls.append((identifier(block.get("id")), as_text(block.get("name"))))
            case "content_block_stop":
                self._open.pop(count(event.get("index")), None)

    def seam(self, text: str, thought: str) -> list[Frame]:
        events: list[Record] = []
        for index, kind in self._open.items():
            if ending := {"text": text, "thinking": thought}.get(kind):
                delta = {"type": f"{kind}_delta", kind: ending}
                events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        self._open, self._earlier_blocks = {}, self._blocks
        return [frame_of(event) for event in events]

    def joined(self, frame: Frame) -> Frame | None:
        event = frame.payload
        if event.get("type") == "message_start" and self._started:
            return None
        if "index" in event:
            return frame_of(event | {"index": count(event["index"]) + self._earlier_blocks})
        return frame

    def error_frames(self, failure: Failure) -> list[Frame]:
        return [frame_of(self.error_body(failure))]
