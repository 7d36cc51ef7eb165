"""One request to a model, from the conversation's verdict on it to the end of its response."""

import httpx2

from unstuck import Corrected, Stopped

from ...formats.fields import Record, as_text
from .amendments import Amendment, key_of_response
from .apis.api import STOPPED, Failure
from .asking import Asker, ModelRequest, Retake
from .caller import Caller, end_to_end
from .conversation import Conversation, Verdict
from .history import Answer, AnswerReader
from .recovery import fitted, is_trial
from .services import Services
from .shown import Shown
from .sse import parse_json
from .stream import MAX_RESPONSE_BYTES, StreamRelay
from .upstream import Reply, decoded, relay
from .written_actions import begins_action

# Weak evidence, or a policy with no stop, would otherwise cut one response without end.
MAX_CUTS = 5
_TRY_AGAIN = Failure(
    "unstuck_retry", "The response was cut because it repeated itself. Please retry the request.", passes=True
)


class Exchange:
    def __init__(
        self, request: ModelRequest, caller: Caller, conversation: Conversation, services: Services
    ) -> None:
        self._request = request
        self._caller = caller
        self._conversation = conversation
        self._services = services
        self._asker = Asker(
            request, caller, conversation, services.upstream, services.amendments, services.console
        )
        self._api = request.api()
        self._shown = Shown(self._api)
        self._recovery = fitted(services.recovery, request.fields)
        self._retake = Retake.after(conversation.cuts, self._recovery) if conversation.cuts else None
        # The session has heard part of a response that may never be in the conversation.
        self._is_mid_response = self._is_over = False

    async def run(self) -> None:
        try:
            verdict: Verdict | None = self._conversation.stop
            while not isinstance(verdict, Stopped):
                verdict = await self._attempt()
                if verdict is None:
                    return
                self._is_mid_response = False
                if isinstance(verdict, Corrected) and is_trial(self._recovery, len(self._conversation.cuts)):
                    self._conversation.withhold_correction()
                if not (isinstance(verdict, Stopped) or await self._prepare_retake()):
                    await self._fail(_TRY_AGAIN)
                    return
            if self._caller.began and self._shown.reply:
                # Some clients keep what they got of a response that failed.
                await self._caller.write(self._shown.cut(verdict.detection.onset.channel))
                self._file_cut(self._shown.answer(), None)
            await self._fail(_failure_of(verdict))
        finally:
            self._leave()

    async def _attempt(self) -> Verdict | None:
        try:
            reply = await self._asker.ask(self._retake)
        except httpx2.TransportError as error:
            await self._fail(unreachable(error))
            return None
        try:
            is_stream = reply.headers.get("content-type", "").lower().startswith("text/event-stream")
            if reply.status == 200 and is_stream:
                return await self._stream(reply)
            if self._caller.began:
                said = f"Asked again after a cut, the upstream answered {reply.status}. {reply.error[:2000]}"
                await self._fail(Failure("upstream_error", said, passes=not 400 <= reply.status < 429))
            elif reply.status == 200:
                return await self._whole(reply)
            else:
                self._leave()
                await relay(reply, self._caller)
            return None
        finally:
            await reply.close()

    @property
    def _judges(self) -> bool:
        return len(self._conversation.cuts) < MAX_CUTS

    async def _stream(self, reply: Reply) -> Verdict | None:
        joins, api, self._is_mid_response = self._caller.began, self._api, True
        if not joins:
            await self._caller.begin(
                200, end_to_end(reply.headers.raw, b"content-length", b"content-encoding")
            )
        stream = StreamRelay(
            api,
            self._shown,
            self._conversation,
            lambda: self._answered(self._shown.answer(), self._shown.last_reply, api.response_id, api.output),
            self._services.console,
            joins=joins,
            judges=self._judges,
        )
        verdict = await stream.run(reply, self._caller)
        if verdict is None:
            await self._caller.end()
        return verdict

    async def _whole(self, reply: Reply) -> Verdict | None:
        body = await reply.read(MAX_RESPONSE_BYTES)
        self._is_mid_response = True
        try:
            plain = (
                decoded(body, reply.headers, MAX_RESPONSE_BYTES) if len(body) < MAX_RESPONSE_BYTES else b""
            )
            try:
                response = parse_json(plain or b"")
            except (ValueError, RecursionError):
                response = None
            if not isinstance(response, dict):
                self._services.console.notice("Responses that are not JSON, or are too large, pass unread.")
            elif verdict := self._judge_whole(response):
                return verdict
        except Exception as fault:
            self._services.console.fault(fault)
        await relay(reply, self._caller)
        return None

    def _judge_whole(self, response: Record) -> Verdict | None:
        messages = self._api.answer_of(response)
        read = AnswerReader(messages)
        if self._judges:
            verdicts = (self._conversation.hear(channel, text) for channel, text in read.deltas if text)
            if verdict := next(filter(None, verdicts), None) or self._conversation.hear_end():
                return verdict
        self._answered(read.answer, read.text, as_text(response.get("id")), messages)
        return None

    async def _prepare_retake(self) -> bool:
        """False if what the client has got already cannot be followed by another response."""
        api, shown, (_, _, fields, history) = self._api, self._shown, self._request
        is_parsed = shown.reply and (api.wants_json(fields) or begins_action(shown.reply, fields, history))
        if is_parsed or not api.can_join:
            return False
        reply = shown.first_plain_reply if api.unsigned else ""
        self._retake = retake = Retake.after(self._conversation.cuts, self._recovery, reply)
        if self._caller.began:
            looped = self._conversation.cuts[-1].detection.onset.channel
            await self._caller.write(shown.cut(looped, "" if retake.message else retake.kept))
        return True

    def _answered(self, answer: Answer, reply: str, response_id: str, output: list[Record]) -> None:
        if self._retake:
            self._file_cut(answer, self._retake.message if self._asker.was_amended else None)
        if self._api.upstream_id:
            stand_in = Amendment(response_id=self._api.upstream_id)
            self._services.amendments.file(key_of_response(response_id), stand_in)
        # Only a stored response of this API can be named by a later request.
        is_stored = self._api.history_field == "input" and self._request.fields.get("store") is not False
        self._conversation.answered(
            self._request.history, answer, reply, response_id, output if is_stored else []
        )
        self._is_mid_response = False
        self._leave()

    def _file_cut(self, answer: Answer, message: str | None) -> None:
        self._services.amendments.file(*self._shown.amendment(self._request.history.head, answer, message))

    def _leave(self) -> None:
        """Comes before the client's last bytes, since its next request may follow them at once."""
        if not self._is_over:
            self._is_over = True
            if self._is_mid_response:
                self._conversation.close()
            else:
                self._services.conversations.put_back(self._conversation)

    async def _fail(self, failure: Failure) -> None:
        self._leave()
        if self._caller.began:
            await self._caller.end(b"".join(frame.raw for frame in self._api.error_frames(failure)))
        else:
            await self._caller.answer(502 if failure.passes else 400, self._api.error_body(failure))


def _failure_of(stop: Stopped) -> Failure:
    return Failure(
        STOPPED,
        f"unstuck stopped this run, because it is stuck. {stop.detection.summary} Give a new instruction,"
        ' or send "unstuck allow" if the repeating is deliberate.',
    )


def unreachable(error: httpx2.RequestError) -> Failure:
    # The error's own text may quote a header.
    said = f"unstuck's proxy got no answer from its upstream ({type(error).__name__})."
    return Failure("upstream_unreachable", said, passes=True)
