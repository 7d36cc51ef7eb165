"""The model APIs' rules on a conversation's history. A provider answers 400 to a request that breaks one.

Each check takes the messages and `thoughts`: for each call that we have sent, the thinking that came with it.
"""

from itertools import pairwise, takewhile

from tests.hosts.rig import wires


def unpaired(calls, results):
    if sorted(calls) != sorted(results):
        yield f"the calls {calls} are followed by the results {results}"


def chat(messages, thoughts):
    for index, message in enumerate([{"role": "system"}, *messages]):
        if message["role"] == "tool":
            continue
        calls = [call["id"] for call in message.get("tool_calls") or []]
        results = takewhile(lambda it: it["role"] == "tool", messages[index:])
        yield from unpaired(calls, [it["tool_call_id"] for it in results])
        # Providers that stream `reasoning_content` want it back beside the calls.
        if any(thoughts.get(call) for call in calls) and not message.get("reasoning_content"):
            yield f"the calls {calls} came back without their reasoning_content"


def anthropic(messages, thoughts):
    turns = []  # The API joins neighbours of one role.
    for message in messages:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if message["role"] == "system":
            continue
        if not blocks or any(block.get("text") == "" for block in blocks):
            yield "a message or a text block is empty"
        if not turns or turns[-1][0] != message["role"]:
            turns.append((message["role"], []))
        turns[-1][1].extend(blocks)
    if turns and turns[-1][0] == "assistant":
        yield "the conversation ends with a prefilled reply"
    for (_, blocks), (_, following) in pairwise([(None, []), *turns]):
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        results = takewhile(lambda it: it["type"] == "tool_result", following)
        yield from unpaired(calls, [it["tool_use_id"] for it in results])
        thinking = [block for block in blocks if block["type"] == "thinking"]
        if not all(block.get("signature") for block in thinking):
            yield "a thinking block has no signature"
        for call in calls:
            if thoughts.get(call) and thoughts[call] not in [block["thinking"] for block in thinking]:
                yield f"the call {call} came back without its thinking, or with it changed"


def responses(items, thoughts):
    kinds = [item.get("type", "message") for item in items]
    calls = [item for item, kind in zip(items, kinds, strict=True) if kind.endswith("_call")]
    results = [item for item, kind in zip(items, kinds, strict=True) if kind.endswith("_call_output")]
    yield from unpaired([it["call_id"] for it in calls], [it["call_id"] for it in results])
    ids = [item.get("id") for item in items]
    for call in calls:
        # Without its item's id, a call is not tied to a response.
        reasoning = f"{call['call_id'].rpartition('_')[0]}_thinking"
        if call.get("id") and thoughts.get(call["call_id"]) and reasoning not in ids:
            yield f"the call {call['call_id']} came back without its reasoning item"
    for item, following in pairwise([*items, {"role": "user"}]):
        if item.get("type") == "reasoning" and item.get("id") and following.get("role") == "user":
            yield f"the reasoning item {item['id']} came back without the item that followed it"


def gemini(contents, thoughts):
    def names(content, kind):
        found = [part[kind] for part in content.get("parts", []) if kind in part]
        # Gemini CLI itself sends each result twice, under one id, whenever it resumes.
        return list({it.get("id") or index: it["name"] for index, it in enumerate(found)}.values())

    for content, following in pairwise([{}, *contents, {}]):
        yield from unpaired(names(content, "functionCall"), names(following, "functionResponse"))


CHECKS = {wires.chat: chat, wires.anthropic: anthropic, wires.responses: responses, wires.gemini: gemini}


def refusal(wire, messages, thoughts):
    """Why a provider would refuse this history, or None."""
    return next(CHECKS[wire](messages, thoughts), None) if isinstance(messages, list) else None
