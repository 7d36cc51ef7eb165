"""The blocking client, and the same for asyncio."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any, Self, TypeVar

import msgspec

from unstuck import InvalidInput
from unstuck.for_clients import check_settings
from unstuck_protocol import PolicyDecide, RoundsCompare
from unstuck_protocol.envelope import INVALID_PARAMS, RpcReply
from unstuck_protocol.events import PROTOCOL_VERSION, Action, Event
from unstuck_protocol.reports import Report
from unstuck_protocol.requests import Capabilities, CompareAnswer, Initialize, PolicyAnswer, Request
from unstuck_protocol.schema import RESULTS

from ..launch import own_command
from .link import Answerer, Link

_Question = TypeVar("_Question")
_Answer = TypeVar("_Answer")

_DAEMON = tuple(own_command("serve"))
_log = logging.getLogger("unstuck")


class Client:
    """Spawns `unstuck serve` and reports to it. Safe across threads.

    When the daemon is missing, slower than `timeout_s` or dead, calls return no events, `on_warning` is told
    once, and a dead daemon is started again up to three times. Invalid `settings` raise `InvalidInput`.
    `policy` and `compare` answer the daemon's questions, each on a thread of its own.
    """

    def __init__(
        self,
        *,
        settings: Mapping[str, Any] | None = None,
        retry: bool = False,
        checkpoint_tool: bool = False,
        policy: Callable[[PolicyDecide], Action] | None = None,
        compare: Callable[[RoundsCompare], bool] | None = None,
        command: Sequence[str] = _DAEMON,
        timeout_s: float = 5.0,
        on_warning: Callable[[str], object] = _log.warning,
    ) -> None:
        answerers: dict[str, Answerer] = {}
        if policy:
            answerers[PolicyDecide.method] = lambda question: PolicyAnswer(policy(question))
        if compare:
            answerers[RoundsCompare.method] = lambda question: CompareAnswer(compare(question))
        capabilities = Capabilities(retry, bool(policy), bool(compare), checkpoint_tool)
        hello = Initialize(PROTOCOL_VERSION, capabilities, check_settings(settings or {}))
        self._link = Link(command, hello, answerers, timeout_s, on_warning)

    def send(self, report: Report) -> list[Event]:
        """Reports without waiting, as suits deltas. Returns the session's events that have come so far."""
        self._link.notify(report)
        return self._link.take_events(report.session)

    def ask(self, report: Report) -> list[Event]:
        """Reports, and waits for the verdict on this and all earlier reports of the session."""
        self._link.wait(self._link.submit(report))
        return self._link.take_events(report.session)

    def request(self, request: Request) -> Any:
        """Returns the result's struct, or None if the daemon failed. A refusal raises `InvalidInput`."""
        return _result(request, self._link.wait(self._link.submit(request)))

    def events(self, session: str, timeout_s: float = 0.0) -> list[Event]:
        """The session's events that have not been returned yet, after waiting up to `timeout_s` for one."""
        self._link.wait_for_events(session, timeout_s)
        return self._link.take_events(session)

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """`Client` for asyncio, with coroutines as `policy` and `compare`. Cancelling a call loses no event."""

    def __init__(
        self,
        *,
        settings: Mapping[str, Any] | None = None,
        retry: bool = False,
        checkpoint_tool: bool = False,
        policy: Callable[[PolicyDecide], Coroutine[Any, Any, Action]] | None = None,
        compare: Callable[[RoundsCompare], Coroutine[Any, Any, bool]] | None = None,
        command: Sequence[str] = _DAEMON,
        timeout_s: float = 5.0,
        on_warning: Callable[[str], object] = _log.warning,
    ) -> None:
        self._client = Client(
            settings=settings,
            retry=retry,
            checkpoint_tool=checkpoint_tool,
            policy=_on_this_loop(policy) if policy else None,
            compare=_on_this_loop(compare) if compare else None,
            command=command,
            timeout_s=timeout_s,
            on_warning=on_warning,
        )
        self._link = self._client._link

    async def send(self, report: Report) -> list[Event]:
        return self._client.send(report)

    async def ask(self, report: Report) -> list[Event]:
        await asyncio.to_thread(self._link.wait, self._link.submit(report))
        return self._link.take_events(report.session)

    async def request(self, request: Request) -> Any:
        return _result(request, await asyncio.to_thread(self._link.wait, self._link.submit(request)))

    async def events(self, session: str, timeout_s: float = 0.0) -> list[Event]:
        await asyncio.to_thread(self._link.wait_for_events, session, timeout_s)
        return self._link.take_events(session)

    async def close(self) -> None:
        await asyncio.to_thread(self._link.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _on_this_loop(
    answer: Callable[[_Question], Coroutine[Any, Any, _Answer]],
) -> Callable[[_Question], _Answer]:
    loop = asyncio.get_running_loop()
    return lambda question: asyncio.run_coroutine_threadsafe(answer(question), loop).result()


def _result(request: Request, reply: RpcReply | None) -> Any:
    if reply and reply.error and reply.error.code == INVALID_PARAMS:
        raise InvalidInput(reply.error.message)
    return None if reply is None or reply.error else msgspec.convert(reply.result, RESULTS[type(request)])
