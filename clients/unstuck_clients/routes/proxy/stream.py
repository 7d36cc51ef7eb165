"""Passes one streamed response on while it is judged, and holds its tool calls back until they are whole."""

from collections.abc import Callable

import anyio

from ...formats.apis.deltas import Deltas
from .apis import Api
from .caller import Caller
from .console import Console
from .conversation import Conversation, Verdict
from .shown import Shown
from .sse import Frame, Frames
from .think_tags import ThinkTags
from .upstream import Reply

# A client takes a long silence for a dead connection, so a call that is slow to write is let go.
HOLD_CALLS_S = 45.0
# Past this, the rest of a response passes unread.
MAX_RESPONSE_BYTES = 64 * 2**20
_MAX_HELD_BYTES = 8 * 2**20


class StreamRelay:
    """`joins` is set for a response that follows a cut one. `on_end` is called before the client sees it."""

    def __init__(
        self,
        api: Api,
        shown: Shown,
        conversation: Conversation,
        on_end: Callable[[], None],
        console: Console,
        *,
        joins: bool,
        judges: bool,
    ) -> None:
        self._api = api
        self._shown = shown
        self._conversation = conversation
        self._on_end, self._console = on_end, console
        self._joins, self._judges = joins, judges
        self._frames = Frames()
        self._tags = ThinkTags()
        self._may_hold = judges and conversation.intervenes
        self._held: list[tuple[Frame, Deltas]] = []
        self._held_bytes = self._bytes = 0
        self._release_at = 0.0
        self._out: list[bytes] = []
        self._reads = True
        self._ended = False

    async def run(self, reply: Reply, caller: Caller) -> Verdict | None:
        """Returns at once on a verdict, having closed the upstream's response."""
        try:
            async for chunk in reply.plain():
                verdict = self._take(chunk)
                if verdict:
                    await reply.close()
                await self._flush(caller)
                if verdict:
                    return verdict
        except Exception:
            # The upstream broke off, and the client is to see that as it would without us.
            self._let_go()
            await self._flush(caller)
            raise
        self._let_go()
        await self._flush(caller)
        return None

    async def _flush(self, caller: Caller) -> None:
        if self._out:
            out, self._out = b"".join(self._out), []
            await caller.write(out)

    def _take(self, chunk: bytes) -> Verdict | None:
        if not self._reads:
            self._out.append(chunk)
            return None
        try:
            frames = self._frames.feed(chunk)
        except Exception as fault:
            self._console.fault(fault)
            self._let_go()
            return None
        for frame in frames:
            try:
                if verdict := self._read(frame):
                    return verdict
            except Exception as fault:
                self._console.fault(fault)
                self._judges = self._may_hold = False
                self._release()
                self._pass(frame, [])
        self._bytes += len(chunk)
        is_large = self._bytes > MAX_RESPONSE_BYTES or len(self._frames.unfinished) > _MAX_HELD_BYTES
        if is_large or self._frames.is_unreadable:
            self._console.notice("Streams that hold no events, or are too large, pass unread.")
            self._let_go()
        return None

    def _read(self, frame: Frame) -> Verdict | None:
        deltas, milestones = self._api.deltas(frame.payload), self._api.milestones(frame.payload)
        ends = not self._ended and ("end" in milestones or frame.raw.rstrip().endswith(b" [DONE]"))
        if self._judges and not self._ended and (verdict := self._judge(deltas, ends=ends)):
            return verdict
        if self._may_hold and not self._held and "call" in milestones:
            self._release_at = anyio.current_time() + HOLD_CALLS_S
        if self._release_at and self._may_hold:
            if not ends and anyio.current_time() < self._release_at and self._held_bytes < _MAX_HELD_BYTES:
                self._held.append((frame, deltas))
                self._held_bytes += len(frame.raw)
                return None
            self._release()
        self._pass(frame, deltas)
        if ends:
            self._ended, self._may_hold = True, False
            self._on_end()
        return None

    def _judge(self, deltas: Deltas, *, ends: bool) -> Verdict | None:
        for channel, text in self._tags.split(deltas, last=ends):
            if verdict := self._conversation.hear(channel, text):
                return verdict
        return self._conversation.hear_end() if ends else None

    def _release(self) -> None:
        held, self._held, self._may_hold = self._held, [], False
        for frame, deltas in held:
            self._pass(frame, deltas)

    def _pass(self, frame: Frame, deltas: Deltas) -> None:
        passing: Frame | None = frame
        try:
            if passing := self._api.joined(frame) if self._joins else frame:
                self._api.passed(passing.payload)
                self._shown.add(deltas)
        except Exception as fault:
            self._console.fault(fault)
            self._judges = False
        if passing:
            self._out.append(passing.raw)

    def _let_go(self) -> None:
        self._release()
        if self._frames.unfinished and self._reads:
            self._out.append(bytes(self._frames.unfinished))
        self._reads = False
