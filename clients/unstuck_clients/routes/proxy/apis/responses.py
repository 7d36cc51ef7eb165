"""OpenAI Responses. A second response's items are numbered on, and its last event lists all the items.

Clients refuse an id that changes, so it keeps the first response's.
"""

import io

from ....formats.apis.deltas import responses_deltas
from ....formats.fields import Record, as_record, as_records, as_text, count, identifier
from ..sse import Frame, frame_of
from .api import Api, Failure, Milestone

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OPENINGS = ("response.created", "response.queued", "response.in_progress")
# A kind of text, by its events' name: the item's list that holds it, and its parts' events' name and type.
_TEXTS = {
    "response.output_text": ("content", "response.content_part", "output_text"),
    "response.reasoning_text": ("content", "response.content_part", "reasoning_text"),
    "response.reasoning_summary_text": ("summary", "response.reasoning_summary_part", "summary_text"),
}


class Responses(Api):
    path_ending = "/responses"
    history_field = "input"
    deltas = staticmethod(responses_deltas)

    def __init__(self) -> None:
        super().__init__()
        self._response: Record = {}
        self._open: dict[int, _OpenItem] = {}
        self._cut_items: list[Record] = []
        self._items = self._earlier_items = 0
        self._sequence = -1

    @classmethod
    def history_of(cls, request: Record) -> object:
        given = request.get("input", [])
        return [{"role": "user", "content": given}] if isinstance(given, str) else given

    @staticmethod
    def why_unreadable(request: Record) -> str | None:
        if request.get("background") or request.get("conversation"):
            return "they use `background` or `conversation`, where the provider would keep a cut response"
        return None

    @staticmethod
    def user_message(text: str) -> Record:
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}

    @staticmethod
    def wants_json(request: Record) -> bool:
        return as_text(as_record(as_record(request.get("text")).get("format")).get("type")).startswith("json")

    @staticmethod
    def answer_of(response: Record) -> list[Record]:
        return as_records(response.get("output"))

    @staticmethod
    def milestones(event: Record) -> tuple[Milestone, ...]:
        match event.get("type"):
            case "response.output_item.added" if as_record(event.get("item")).get("type") in _CALLS:
                return ("call",)
            case "response.completed" | "response.incomplete":
                return ("end",)
        return ()

    def passed(self, event: Record) -> None:
        self._sequence += 1
        kind, index = as_text(event.get("type")), count(event.get("output_index"))
        if kind == "response.output_item.added":
            item = as_record(event.get("item"))
            self._open[index], self._items = _OpenItem(item), index + 1
            self.can_join &= item.get("type") in ("message", "reasoning")
        elif kind == "response.output_item.done":
            self._open.pop(index, None)
            self._items = max(self._items, index + 1)
            self._finish(as_record(event.get("item")))
        elif "response" in event:
            self._response = as_record(event["response"])
            self.response_id = as_text(self._response.get("id"))
        elif index in self._open:
            self._open[index].passed(kind, event)

    def _finish(self, item: Record) -> None:
        self.output.append(item)
        self.seals += filter(None, (as_text(item.get(key)) for key in ("id", "encrypted_content")))
        if item.get("type") in _CALLS:
            self.can_join = False
            name = as_text(item.get("name")) or item["type"]
            self.calls.append((identifier(item.get("call_id") or item.get("id")), name))

    def seam(self, text: str, thought: str) -> list[Frame]:
        events: list[Record] = []
        for index, item in self._open.items():
            events += [event | {"output_index": index} for event in item.close(text, thought)]
            self._finish(events[-1]["item"])
        self._cut_items += self.output
        self._open, self.output, self._earlier_items = {}, [], self._items
        return self._numbered(events)

    def _numbered(self, events: list[Record]) -> list[Frame]:
        first, self._sequence = self._sequence + 1, self._sequence + len(events)
        return [frame_of(event | {"sequence_number": number}) for number, event in enumerate(events, first)]

    def joined(self, frame: Frame) -> Frame | None:
        event = frame.payload
        if not event:
            return frame
        response = as_record(event.get("response"))
        if "id" in response and self.response_id:
            self.upstream_id, response["id"] = as_text(response["id"]), self.response_id
        if event.get("type") in _OPENINGS and self._response:
            return None
        if "output_index" in event:
            event["output_index"] = count(event["output_index"]) + self._earlier_items
        if response.get("output"):
            response["output"] = self._cut_items + response["output"]
        return frame_of(event | {"sequence_number": self._sequence + 1})

    def error_frames(self, failure: Failure) -> list[Frame]:
        # Some clients heed only the first of these, and some only the second.
        body = self.error_body(failure)
        error = {key: body["error"][key] for key in ("code", "message", "param")}
        response = self._response | {"status": "failed", "error": error}
        return self._numbered(
            [{"type": "error"} | error | body, {"type": "response.failed", "response": response}]
        )


class _OpenItem:
    """Gathers an item's texts, since the events that close it must repeat them."""

    def __init__(self, item: Record) -> None:
        self._item = item
        self._texts: dict[tuple[str, int], io.StringIO] = {}
        self._done: set[tuple[str, int]] = set()

    def passed(self, kind: str, event: Record) -> None:
        name, _, stage = kind.rpartition(".")
        position = count(event.get("summary_index", event.get("content_index")))
        if stage == "done":
            self._done.add((name, position))
        elif stage == "delta" and name in _TEXTS:
            self._texts.setdefault((name, position), io.StringIO()).write(as_text(event.get("delta")))

    def close(self, text: str, thought: str) -> list[Record]:
        events: list[Record] = []
        lists: dict[str, list[Record]] = {}
        for (name, position), written in self._texts.items():
            field, part_name, part_type = _TEXTS[name]
            place = {"item_id": self._item.get("id"), f"{field}_index": position}
            is_reply = part_type == "output_text"
            extras: Record = {"logprobs": []} if is_reply else {}
            if (name, position) not in self._done:
                if written.write(ending := text if is_reply else thought):
                    events.append({"type": f"{name}.delta", "delta": ending} | place | extras)
                events.append({"type": f"{name}.done", "text": written.getvalue()} | place | extras)
            part: Record = {"type": part_type, "text": written.getvalue()}
            part |= {"annotations": []} if is_reply else {}
            lists.setdefault(field, []).append(part)
            if (part_name, position) not in self._done:
                events.append({"type": f"{part_name}.done", "part": part} | place)
        status = {"status": "incomplete"} if "status" in self._item else {}
        return [*events, {"type": "response.output_item.done", "item": self._item | lists | status}]
