"""The four streaming formats. Each turns blocks into the JSON payloads of server-sent events."""

import json
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass

from tests.hosts.rig.script import Call

TOKENS = 10


@dataclass(frozen=True)
class Block:
    kind: str  # thinking, text or call
    id: str
    pieces: Iterable[str]  # for a call, its arguments as JSON
    call: Call | None = None


def chat(blocks, response_id, model):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {
            "id": response_id,
            "object": "chat.completion.chunk",
            "created": 1,
            "model": model,
            "choices": [choice],
        }

    yield chunk({"role": "assistant"})
    calls = 0
    for block in blocks:
        if block.call:
            function = {"name": block.call.name, "arguments": ""}
            yield chunk(
                {"tool_calls": [{"index": calls, "id": block.id, "type": "function", "function": function}]}
            )
            for piece in block.pieces:
                yield chunk({"tool_calls": [{"index": calls, "function": {"arguments": piece}}]})
            calls += 1
        else:
            field = "reasoning_content" if block.kind == "thinking" else "content"
            yield from (chunk({field: piece}) for piece in block.pieces)
    usage = {"prompt_tokens": TOKENS, "completion_tokens": TOKENS, "total_tokens": 2 * TOKENS}
    yield chunk({}, "tool_calls" if calls else "stop") | {"usage": usage}


def anthropic(blocks, response_id, model):
    usage = {"input_tokens": TOKENS, "output_tokens": TOKENS}
    message = {"id": response_id, "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}}
    for index, block in enumerate(blocks):
        if block.call:
            start = {"type": "tool_use", "id": block.id, "name": block.call.name, "input": {}}
            kind, field = "input_json_delta", "partial_json"
        else:
            start = {"type": block.kind, block.kind: ""}
            kind, field = f"{block.kind}_delta", block.kind
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for piece in block.pieces:
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, field: piece}}
        if block.kind == "thinking":
            delta = {"type": "signature_delta", "signature": signature(block)}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if any(block.call for block in blocks) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason, "stop_sequence": None}, "usage": usage}
    yield {"type": "message_stop"}


RESPONSES_DELTAS = {
    "thinking": {"type": "response.reasoning_summary_text.delta", "summary_index": 0},
    "text": {"type": "response.output_text.delta", "content_index": 0},
    "call": {"type": "response.function_call_arguments.delta"},
}


def responses_item(block, text):
    if block.call and isinstance(block.call.args, str):
        item = {
            "type": "custom_tool_call",
            "call_id": block.id,
            "name": block.call.name,
            "input": block.call.args,
        }
    elif block.call:
        item = {"type": "function_call", "call_id": block.id, "name": block.call.name, "arguments": text}
        item |= {"namespace": block.call.namespace} if block.call.namespace else {}
    elif block.kind == "thinking":
        item = {"type": "reasoning", "summary": [{"type": "summary_text", "text": text}] if text else []}
    else:
        content = [{"type": "output_text", "text": text, "annotations": []}] if text else []
        item = {"type": "message", "role": "assistant", "content": content}
    return item | {"id": block.id}


def responses(blocks, response_id, model):
    response = {"id": response_id, "object": "response", "created_at": 1, "model": model, "output": []}
    yield {"type": "response.created", "response": response}
    output = []
    for index, block in enumerate(blocks):
        yield {"type": "response.output_item.added", "output_index": index, "item": responses_item(block, "")}
        place = {"item_id": block.id, "output_index": index}
        if block.kind == "text":
            part = {"type": "output_text", "text": "", "annotations": []}
            yield {"type": "response.content_part.added", "content_index": 0, "part": part} | place
        text = ""
        for piece in block.pieces:
            text += piece
            yield RESPONSES_DELTAS[block.kind] | place | {"delta": piece}
        output.append(responses_item(block, text))
        yield {"type": "response.output_item.done", "output_index": index, "item": output[-1]}
    usage = {"input_tokens": TOKENS, "output_tokens": TOKENS, "total_tokens": 2 * TOKENS}
    ending = {"status": "completed", "usage": usage, "output": output}
    yield {"type": "response.completed", "response": response | ending}


def gemini(blocks, response_id, model):
    def chunk(part, **more):
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, **more}
        return {"responseId": response_id, "modelVersion": model, "candidates": [candidate]}

    for block in blocks:
        if block.call:
            yield chunk({"functionCall": {"name": block.call.name, "args": block.call.args}})
        else:
            flag = {"thought": True} if block.kind == "thinking" else {}
            yield from (chunk({"text": piece} | flag) for piece in block.pieces)
    usage = {"promptTokenCount": TOKENS, "candidatesTokenCount": TOKENS, "totalTokenCount": 2 * TOKENS}
    yield chunk({"text": ""}, finishReason="STOP") | {"usageMetadata": usage}


def gemini_whole(text):
    """Gemini CLI's side requests, such as its own loop check, are not streamed."""
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}]}


WIRES = {
    "/chat/completions": chat,
    "/messages": anthropic,
    "/responses": responses,
    ":streamGenerateContent": gemini,
}


def wire_for(path):
    return next((wire for ending, wire in WIRES.items() if path.endswith(ending)), None)


def whole(wire, blocks, response_id, model):
    """The response to a request that asks for no stream."""
    texts = ["".join(block.pieces) for block in blocks]
    first, *_, last = wire(blocks, response_id, model)
    if wire is responses:
        return last["response"] | {"output": list(map(responses_item, blocks, texts))}
    if wire is anthropic:
        reason = "tool_use" if any(block.call for block in blocks) else "end_turn"
        return first["message"] | {
            "content": list(map(anthropic_block, blocks, texts)),
            "stop_reason": reason,
        }
    message = {"role": "assistant", "content": None}
    for block, text in zip(blocks, texts, strict=True):
        if block.call:
            call = {
                "id": block.id,
                "type": "function",
                "function": {"name": block.call.name, "arguments": text},
            }
            message.setdefault("tool_calls", []).append(call)
        else:
            message["reasoning_content" if block.kind == "thinking" else "content"] = text
    choice = {"index": 0, "message": message, "finish_reason": last["choices"][0]["finish_reason"]}
    return last | {"object": "chat.completion", "choices": [choice]}


def anthropic_block(block, text):
    if block.call:
        given = {"text": text} if block.call.written else block.call.args
        return {"type": "tool_use", "id": block.id, "name": block.call.name, "input": given}
    return {"type": block.kind, block.kind: text} | (
        {"signature": signature(block)} if block.kind == "thinking" else {}
    )


def signature(block):
    return b64encode(block.id.encode()).decode()


def events(wire, blocks, response_id, model):
    for payload in wire(blocks, response_id, model):
        name = f"event: {payload['type']}\n" if "type" in payload else ""
        yield f"{name}data: {json.dumps(payload)}\n\n".encode()
    if wire is chat:
        yield b"data: [DONE]\n\n"
