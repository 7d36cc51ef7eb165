"""Takes a connection's frames to the hub, and sees that each request is answered. No I/O."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, get_args

import msgspec
from msgspec import UNSET, Struct

from unstuck_protocol import ControlAck, Event, Report, StreamDelta, envelope
from unstuck_protocol.envelope import Invalid, Message, RpcCall, RpcError, RpcReply, parse, response
from unstuck_protocol.requests import EventsResult, Request, Shutdown

from ..faults import describe_fault
from ..refusal import InvalidInput
from .hub import Hub
from .methods import answer_request
from .peer import Peer

_REPORTS = {kind.method: kind for kind in get_args(Report)}
_REQUESTS = {kind.method: kind for kind in get_args(Request)}
# Roughly what a queued report takes beyond its own bytes.
_QUEUE_OVERHEAD_BYTES = 1024

Send = Callable[[object], None]


class _DeltaNotification(Struct, forbid_unknown_fields=True, gc=False):
    jsonrpc: Literal["2.0"]
    method: Literal["stream/delta"]
    params: StreamDelta


_decode_delta = msgspec.json.Decoder(_DeltaNotification).decode


class Router:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.shutting_down = False

    def receive(self, peer: Peer, frames: Iterable[bytes | RpcError], now: float) -> None:
        """Leaves the remaining frames in the iterator once the peer is clogged, or on `shutdown`."""
        # Nearly all traffic is deltas. They get one typed decode, and since a verdict does not depend on how
        # text is cut, those that follow each other go on as one.
        first: StreamDelta | None = None
        texts: list[str] = []
        for frame in frames:
            try:
                delta = _decode_delta(frame).params  # type: ignore[arg-type]
                if (
                    first is not None
                    and delta.session == first.session
                    and delta.channel == first.channel
                    and delta.response == first.response
                ):
                    texts.append(delta.text)
                    continue
            except (msgspec.DecodeError, TypeError, ValueError, RecursionError):
                delta = None
            self._pass_on(peer, first, texts, now)
            first, texts = delta, [delta.text] if delta else []
            if delta is None:
                self._receive_any(peer, frame, now)
                if self.shutting_down or peer.clogged:
                    return
        self._pass_on(peer, first, texts, now)

    def _pass_on(self, peer: Peer, first: StreamDelta | None, texts: list[str], now: float) -> None:
        if first is not None:
            first.text = "".join(texts)
            size = len(first.text) + _QUEUE_OVERHEAD_BYTES
            self._call(peer, RpcCall(first.method, first, UNSET), peer.send, size, now)

    def _receive_any(self, peer: Peer, frame: bytes | RpcError, now: float) -> None:
        if isinstance(frame, RpcError):
            peer.send(response(None, frame))
            return
        if not frame or frame.isspace():
            return
        parsed = parse(frame)
        messages = parsed if isinstance(parsed, list) else [parsed]
        send = _gathering(peer, messages) if isinstance(parsed, list) else peer.send
        size = len(frame) // len(messages) + _QUEUE_OVERHEAD_BYTES
        for message in messages:
            match message:
                case Invalid():
                    send(response(message.id, message.error))
                case RpcReply():
                    self.hub.reply(peer, message, now)
                case RpcCall():
                    self._call(peer, message, send, size, now)

    def _call(self, peer: Peer, call: RpcCall, send: Send, size: int, now: float) -> None:
        try:
            if call.method in _REPORTS:
                report = _params(call, _REPORTS[call.method])
                if not self.hub.hold_back(report, partial(self._call, peer, call, send, size), size, now):
                    self.hub.report(peer, report, now, partial(_deliver, peer, call, send))
                return
            if call.method not in _REQUESTS:
                raise RpcError(envelope.METHOD_NOT_FOUND, f"Method not found: {call.method[:80]!a}")
            params = _params(call, _REQUESTS[call.method])
            outcome = answer_request(self.hub, peer, params, now)
            self.shutting_down |= isinstance(params, Shutdown)
        except Exception as fault:
            outcome = self._as_rpc_error(call.method, fault)
        if call.id is not UNSET:
            send(response(call.id, outcome))
        elif isinstance(outcome, ControlAck):
            peer.send(envelope.notification(ControlAck.method, outcome))
        elif isinstance(outcome, RpcError):
            # JSON-RPC forbids an answer. The log leaves out the reason, which may quote the host's text.
            known = call.method in _REPORTS or call.method in _REQUESTS
            self.hub.log(
                "warning", "notification refused", method=call.method if known else None, code=outcome.code
            )

    def _as_rpc_error(self, method: str, fault: Exception) -> RpcError:
        if isinstance(fault, RpcError):
            return fault.with_traceback(None)
        if isinstance(fault, InvalidInput):
            return RpcError(envelope.INVALID_PARAMS, str(fault))
        self.hub.log("error", "internal fault", method=method, fault=describe_fault(fault))
        return RpcError(envelope.INTERNAL_ERROR, f"Internal error: {describe_fault(fault)}")


def _params(call: RpcCall, kind: Any) -> Any:
    try:
        return msgspec.convert(call.params, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        reason = str(error)
        shortened = reason if len(reason) <= 300 else f"{reason[:200]} ... {reason[-80:]}"
        raise RpcError(envelope.INVALID_PARAMS, f"Invalid params: {shortened}") from None


def _deliver(peer: Peer, call: RpcCall, send: Send, events: list[Event]) -> None:
    if call.id is UNSET:
        peer.send_events(events)
    else:
        send(response(call.id, EventsResult(events)))


def _gathering(peer: Peer, batch: list[Message]) -> Send:
    """Sends a batch's responses together, once the last has come."""
    owed = sum(
        isinstance(item, Invalid) or (isinstance(item, RpcCall) and item.id is not UNSET) for item in batch
    )
    responses: list[object] = []

    def gather(message: object) -> None:
        responses.append(message)
        if len(responses) == owed:
            peer.send(responses)

    return gather
