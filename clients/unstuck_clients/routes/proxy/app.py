"""The ASGI application: refuses strangers, guards what it can read, and passes the rest on."""

import re
from typing import Any

import anyio
import httpx2

from ...formats.fields import as_records, as_text
from .apis import Api, api_at
from .apis.api import Failure
from .asking import ModelRequest
from .caller import Caller, end_to_end
from .exchange import Exchange, unreachable
from .history import History, digest
from .hooked import hooks_watch
from .services import Services
from .sse import parse_json
from .upstream import decoded, relay

MAX_REQUEST_BYTES = 32 * 2**20

_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_NAMES_CONVERSATION = re.compile(r"x-unstuck-session|(?:.*[-_])?(?:session|conversation|thread)[-_]id")
_FOREIGN = Failure("unstuck_forbidden", "The proxy serves only programs that address it as localhost.")


class UnreadableRequest(Exception):
    """Says why, in words that follow "Requests pass unread when"."""


class App:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "http":
            await self._serve(Caller(scope, receive, send))
        elif scope["type"] == "websocket":
            # On this status, clients that prefer WebSockets fall back to HTTP.
            await send({"type": "websocket.http.response.start", "status": 426, "headers": []})
            await send({"type": "websocket.http.response.body", "body": b""})
        else:
            for _ in ("startup", "shutdown"):
                await send({"type": f"{(await receive())['type']}.complete"})

    async def _serve(self, caller: Caller) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(caller.watch_for_hang_up)
            with caller.hung_up:
                try:
                    await self._route(caller)
                except httpx2.RequestError as error:
                    if not caller.began:
                        await caller.answer(502, Api.error_body(unreachable(error)))
                except Exception as fault:
                    self._services.console.fault(fault)
            tasks.cancel_scope.cancel()

    async def _route(self, caller: Caller) -> None:
        if _is_foreign(caller):
            await caller.answer(403, Api.error_body(_FOREIGN))
            return
        console = self._services.console
        api = api_at(self._services.upstream.path + caller.path) if caller.method == "POST" else None
        body = await caller.read(MAX_REQUEST_BYTES if api else 0)
        if api is None:
            console.notice(
                "Requests pass unread when they are not for Chat Completions, Messages or Responses."
            )
        else:
            try:
                await self._guard(_read(api, body, caller.headers), caller)
                return
            except UnreadableRequest as why:
                console.notice(f"Requests pass unread when {why}.")
            except Exception as fault:
                if caller.began or isinstance(fault, httpx2.RequestError):
                    raise
                console.fault(fault)
        headers = end_to_end(caller.headers.raw)
        reply = await self._services.upstream.send(caller, headers, caller.body() if body is None else body)
        try:
            await relay(reply, caller)
        finally:
            await reply.close()

    async def _guard(self, request: ModelRequest, caller: Caller) -> None:
        names = sorted(value for name, value in caller.headers.items() if _NAMES_CONVERSATION.fullmatch(name))
        scope, model = digest(*names) if names else "", as_text(request.fields.get("model"))
        conversation, known = self._services.conversations.take(scope, request.history, model)
        conversation.model, conversation.is_hooked = model, hooks_watch(names)
        try:
            await conversation.catch_up(request.history, known)
        except Exception as fault:
            # Earlier corrections must still go in, or the provider may refuse its own signed thinking.
            self._services.console.fault(fault)
            conversation = self._services.conversations.begin("")
        await Exchange(request, caller, conversation, self._services).run()


def _is_foreign(caller: Caller) -> bool:
    """A web page can reach loopback, by its own name too if it controls that name's address."""
    origin = caller.headers.get("origin", "http://localhost").partition("://")[2]
    is_local = _LOOPBACK.fullmatch(caller.headers.get("host", "")) and _LOOPBACK.fullmatch(origin)
    return not (is_local and caller.target.startswith(b"/"))


def _read(api: type[Api], raw: bytes | None, headers: httpx2.Headers) -> ModelRequest:
    if raw is None or (body := decoded(raw, headers, MAX_REQUEST_BYTES)) is None:
        raise UnreadableRequest(f"they are larger than {MAX_REQUEST_BYTES // 2**20} MiB, or badly compressed")
    try:
        fields = parse_json(body)
    except (ValueError, RecursionError):
        raise UnreadableRequest("they are not JSON") from None
    listed = api.history_of(fields) if isinstance(fields, dict) else None
    if not isinstance(listed, list) or len(as_records(listed)) != len(listed):
        raise UnreadableRequest("they hold no list of messages")
    if why := api.why_unreadable(fields):
        raise UnreadableRequest(why)
    return ModelRequest(api, raw, fields, History(listed, as_text(fields.get("previous_response_id"))))
