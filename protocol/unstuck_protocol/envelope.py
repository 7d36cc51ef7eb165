"""The JSON-RPC 2.0 envelope: what a frame holds, and how a message is written."""

import json
from typing import Any, NoReturn

import msgspec
from msgspec import UNSET, Struct, UnsetType

from .reports import Params

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
LIMIT_EXCEEDED = -32000

MAX_BATCH = 10_000

Id = str | int | float | None


class RpcError(Exception):
    """A JSON-RPC error. `code` is one of the codes in the protocol's manual."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class RpcCall(Struct):
    """A request, or without an `id` a notification."""

    method: str
    params: Any
    id: Id | UnsetType


class RpcReply(Struct):
    id: Id
    result: Any
    error: RpcError | None


class Invalid(Struct):
    id: Id
    error: RpcError


Message = RpcCall | RpcReply | Invalid


def parse(frame: bytes) -> Message | list[Message]:
    """A list stands for a batch."""
    try:
        document = _decode(frame)
    except RecursionError:
        return Invalid(None, RpcError(PARSE_ERROR, "Parse error: the JSON is nested too deeply"))
    except UnicodeDecodeError as error:
        return Invalid(None, RpcError(PARSE_ERROR, f"Parse error: invalid UTF-8 at byte {error.start}"))
    except ValueError as error:
        return Invalid(None, RpcError(PARSE_ERROR, f"Parse error: {error}"))
    if not isinstance(document, list):
        return _message(document)
    if not 0 < len(document) <= MAX_BATCH:
        return _invalid(None, f"a batch holds 1 to {MAX_BATCH:,} messages")
    return [_message(item) for item in document]


def _decode(frame: bytes) -> Any:
    try:
        return msgspec.json.decode(frame)
    except msgspec.DecodeError:
        # msgspec refuses half a surrogate pair, which Node writes when a delta is cut inside an emoji.
        return json.loads(frame.decode("utf-8-sig"), parse_constant=_refuse_constant)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _message(item: object) -> Message:
    if not isinstance(item, dict):
        return _invalid(None, "expected an object")
    id = item.get("id")
    if isinstance(id, bool | list | dict):
        return _invalid(None, "`id` must be a string, a number or null")
    if item.get("jsonrpc") != "2.0":
        return _invalid(id, '`jsonrpc` must be "2.0"')
    if "method" not in item and "id" in item and ("result" in item or "error" in item):
        return RpcReply(id, item.get("result"), _error_of(item.get("error")))
    if not isinstance(item.get("method"), str):
        return _invalid(id, "`method` must be a string")
    params = item.get("params")
    if not isinstance(params, dict | list | None):
        return _invalid(id, "`params` must be an object")
    return RpcCall(item["method"], params or {}, item.get("id", UNSET))


def _invalid(id: Id, reason: str) -> Invalid:
    return Invalid(id, RpcError(INVALID_REQUEST, f"Invalid request: {reason}"))


def _error_of(error: object) -> RpcError | None:
    match error:
        case None:
            return None
        case {"code": int(code), "message": str(message)}:
            return RpcError(code, message)
        case _:
            return RpcError(INTERNAL_ERROR, "malformed error")


def request(params: Params, id: Id) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": id, "method": params.method, "params": params}


def notification(method: str, params: object) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def response(id: Id, outcome: object) -> dict[str, Any]:
    """`outcome` is the result, or an `RpcError`."""
    if isinstance(outcome, RpcError):
        return {"jsonrpc": "2.0", "id": id, "error": {"code": outcome.code, "message": outcome.message}}
    return {"jsonrpc": "2.0", "id": id, "result": outcome}


def encode(message: object) -> bytes:
    """A tool's arguments may hold any object; one that JSON lacks goes as its repr."""
    try:
        return msgspec.json.encode(message, enc_hook=repr)
    except UnicodeEncodeError:
        # Half a surrogate pair has no UTF-8, only an escape.
        return json.dumps(msgspec.to_builtins(message, enc_hook=repr), separators=(",", ":")).encode()
