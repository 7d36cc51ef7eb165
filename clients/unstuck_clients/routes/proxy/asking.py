"""Sends one request upstream with our changes, in the first form that the upstream accepts."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from unstuck import Corrected

from ...formats.fields import Record
from .amendments import Amendments
from .apis import Api
from .caller import Caller, end_to_end
from .console import Console
from .conversation import Conversation
from .editing import Draft, amended, ours, written
from .history import History
from .recovery import Recovery, Remedy
from .upstream import Reply, Upstream


class ModelRequest(NamedTuple):
    api: type[Api]
    raw: bytes
    fields: Record
    history: History


class Retake(NamedTuple):
    """What a request has after a cut: the part of the reply that the model is shown, and a message."""

    remedy: Remedy = Remedy()
    kept: str = ""
    message: str | None = None

    @classmethod
    def after(cls, cuts: list[Corrected], recovery: Recovery, reply: str = "") -> "Retake":
        """`reply` is the cut reply, where the model may be shown it."""
        remedy, detection = recovery[min(len(cuts), len(recovery)) - 1], cuts[-1].detection
        message = cuts[-1].message if remedy.message is True else remedy.message or ""
        if isinstance(remedy.message, str):
            message = message.replace("{reason}", detection.reason).replace("{kind}", detection.kind)
        kept = {"drop": "", "keep": reply, "trim": reply[: detection.onset.offset]}[remedy.looped]
        return cls(
            remedy, kept if kept.strip() and detection.onset.channel == "text" else "", message or None
        )


class Asker:
    def __init__(
        self,
        request: ModelRequest,
        caller: Caller,
        conversation: Conversation,
        upstream: Upstream,
        amendments: Amendments,
        console: Console,
    ) -> None:
        self._request = request
        self._caller = caller
        self._conversation = conversation
        self._upstream = upstream
        self._console = console
        history = request.history
        draft, correction = amended(history, amendments), amendments.correction_at(history.head)
        finished = amendments.finished_response(history.previous_response)
        self._renamed: Record = {"previous_response_id": finished} if finished else {}
        self._is_amended = bool(draft or correction or finished)
        self._draft: Draft = draft or [*history.messages[: history.end]]
        self._draft += ours(correction.message) if correction else []
        # The last request went out with our messages, so later ones must have them too.
        self.was_amended = False

    async def ask(self, retake: Retake | None) -> Reply:
        # A compressed stream comes in lumps, and perhaps in a coding that we cannot read.
        headers = end_to_end(self._caller.headers.raw, b"content-length", b"accept-encoding")
        headers.append((b"accept-encoding", b"identity"))
        plain_headers = end_to_end(headers, b"content-encoding")
        refused = False
        for fields, folded in self._forms(retake):
            body = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode(
                errors="backslashreplace"
            )
            reply = await self._upstream.persist(
                self._caller, plain_headers, body, self._conversation.whereabouts, amended=True
            )
            if not (refused := reply.refuses_form):
                self.was_amended, self._conversation.folds_messages = True, folded
                if reply.status < 400:
                    self._conversation.correction_was(delivered=True)
                return reply
            await reply.close()
        self.was_amended = False
        reply = await self._upstream.persist(
            self._caller, headers, self._request.raw, self._conversation.whereabouts
        )
        if refused and reply.status < 400:
            self._console.notice("The upstream refused a request with our correction, and took it without.")
            self._conversation.correction_was(delivered=False)
        return reply

    def _forms(self, retake: Retake | None) -> Iterator[tuple[Record, bool]]:
        if not (self._is_amended or retake):
            return
        api, _, fields, history = self._request
        remedy, kept, message = retake or Retake()
        shown: list[Record] = [{"role": "assistant", "content": kept}] if kept else []
        draft = [*self._draft, *shown, *ours(message), *history.messages[history.end :]]
        sampling: Record = dict(remedy.penalties) if api.unsigned else {}
        if remedy.warms(fields):
            sampling["temperature"] = remedy.temperature
        folds = self._conversation.folds_messages
        forms = [(sampling, folds), *([({}, folds)] if sampling else [])]
        if api.unsigned and not folds:
            forms += [(extra, True) for extra, _ in forms]
        for extra, folded in forms:
            messages = {api.history_field: written(draft, api, folded=folded)}
            yield fields | self._renamed | extra | messages, folded
