"""Copilot CLI's hook events, which it sends in Claude Code's shape to entries with Claude Code's names."""

# ruff: noqa: PTH111, PTH118
import json
import os
import time
from collections.abc import Sequence

from ...formats.content import digest_of, text_of
from ...routes.hook.notices import DENIAL, HALT
from ...routes.hook.reports import (
    COMPACTED,
    TURN_END,
    Json,
    Message,
    answer_in,
    prompt,
    seconds_between,
    tool_result,
)
from ...routes.hook.state import REMEMBERED, HookState
from ...routes.hook.step import HookAnswer, HookStep
from ...routes.hook.transcript import Transcript
from .output import exit_code, unwrapped

SESSION_VARIABLE = "COPILOT_AGENT_SESSION_ID"
_SHELLS = ("Bash", "read_bash", "powershell")
_LOOKS, _PAUSE_S = 20, 0.03


class State(HookState):
    # The agents whose last event was a result.
    between_calls: Sequence[str | None] = ()
    # The digest and the starting time of each call that is under way.
    running: Sequence[tuple[str, str]] = ()
    # The tools that went on to ask for permission during a stop, which is where a turn can be ended.
    let_through: Sequence[str] = ()


def normalised(event: Json) -> Json:
    if event.get("hookName") == "permissionRequest":
        return event | {"hook_event_name": "PermissionRequest", "session_id": event.get("sessionId")}
    # A subagent's events bear its own id as the session's.
    return event | {"session_id": event.get("parent_agent_id") or event.get("session_id")}


def read(event: Json, state: State) -> HookStep | None:
    subagent = event.get("agent_id")
    match event["hook_event_name"]:
        case "UserPromptSubmit":
            if not subagent:
                state.let_through = ()
                _events_file(event, state).skip()
            return HookStep(prompt(event.get("prompt")), subagent=subagent, reaches_model=True)
        case "PreToolUse":
            missed = [] if subagent else _news(event, state)[0]
            state.running = [*state.running, (_call(event), str(event.get("timestamp")))][-REMEMBERED:]
            # Turns are not marked, but parallel calls all start before the first of them ends.
            ended = state.first_turn(subagent) or [TURN_END] * (
                subagent in state.between_calls or bool(missed)
            )
            state.between_calls = [it for it in state.between_calls if it != subagent]
            return HookStep(*ended, missed=missed, subagent=subagent, reaches_model=True)
        case "PostToolUse" | "PostToolUseFailure":
            state.between_calls = [*state.between_calls, subagent][-REMEMBERED:]
            return HookStep(_result(event, state), subagent=subagent, reaches_model=True)
        case "PreCompact":
            return HookStep(COMPACTED, subagent=subagent)
        case "Stop" if not subagent:
            # A run whose last words cannot be read is not judged.
            reply = _last_words(event, state)
            return HookStep(("run/end", {"outcome": reply, "interrupted": reply is None}), ends_run=True)
        case "SubagentStop" if subagent:
            return HookStep(subagent=subagent, finished=subagent)
    return None


def output(event: Json, answer: HookAnswer, state: State) -> Json:
    name = event["hook_event_name"]
    if name == "PermissionRequest" and state.stop and state.let_through:
        state.let_through = ()
        return {"behavior": "deny", "message": HALT, "interrupt": True}
    if answer.refusal or (answer.for_model and name == "Stop"):
        return answer.as_output(name, keep_going="block")
    output: Json = {"systemMessage": answer.shown} if answer.shown else {}
    if answer.for_model:
        output["additionalContext"] = "\n\n".join(answer.for_model)
    if answer.halt and name == "PreToolUse":
        # Some tools need no permission, so each is let through only once.
        if event.get("agent_id") or event["tool_name"] in state.let_through:
            return output | answer.as_denial()
        state.let_through = [*state.let_through, event["tool_name"]][-REMEMBERED:]
    return output


def encoded(output: Json) -> str:
    """Copilot shows the person only lines of progress, which come before the answer."""
    shown = str(output.pop("systemMessage", "")).splitlines()
    lines = [{"type": "progress", "message": line} for line in shown]
    return "\n".join(map(json.dumps, [*lines, output] if output else lines))


def sample_run(args: Json, result: str) -> tuple[Json, Json]:
    call = {"tool_name": "Bash", "tool_input": args, "tool_result": {"text_result_for_llm": result}}
    return {"hook_event_name": "UserPromptSubmit"}, {"hook_event_name": "PostToolUse", **call}


def _call(event: Json) -> str:
    return digest_of(event.get("agent_id"), event["tool_name"], event.get("tool_input"))


def _result(event: Json, state: State) -> Message:
    name, result, call = event["tool_name"], event.get("tool_result") or {}, _call(event)
    took = seconds_between(dict(state.running).get(call), event.get("timestamp"))
    state.running = [it for it in state.running if it[0] != call]
    text = text_of(result.get("text_result_for_llm", event.get("error")))
    failed: bool | None = "error" in event
    if name in _SHELLS and not failed:
        failed = None if (code := exit_code(text)) is None else code != 0
    pictures = result.get("binary_results_for_llm")
    return tool_result(name, event.get("tool_input"), unwrapped(text), failed, pictures, duration_s=took)


def _events_file(event: Json, state: State) -> Transcript:
    """Few events name it. The journal wants it too."""
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    event.setdefault(
        "transcript_path", os.path.join(home, "session-state", event["session_id"], "events.jsonl")
    )
    return Transcript(event["transcript_path"], state)


def _last_words(event: Json, state: State) -> str | None:
    """Copilot writes its file a moment after the event."""
    for _ in range(_LOOKS):
        if (reply := _news(event, state)[1]) is not None or not _events_file(event, state).exists:
            break
        time.sleep(_PAUSE_S)
    return reply


def _news(event: Json, state: State) -> tuple[list[Message], str | None]:
    """What has no event: the main agent's answer to a correction, its denied calls, and its last words."""
    reports: list[Message] = []
    reply = None
    unanswered: dict[str, tuple[int, Json]] = {}
    file = _events_file(event, state)
    for offset, record in file.news(b'"assistant.message"', b'"tool.execution_'):
        match None if record.get("agentId") else record:
            case {"type": "assistant.message", "data": {"content": str(text)} as message}:
                reply = None if message.get("toolRequests") else text
                reports += answer_in(text) if file.is_new(offset) else []
            case {"type": "tool.execution_start", "data": {"toolCallId": str(id)} as call}:
                unanswered[id] = offset, call
            case {"type": "tool.execution_complete", "data": {"toolCallId": str(id)} as end} if (
                id in unanswered
            ):
                call = unanswered.pop(id)[1]
                reports += _denial(call, end) if file.is_new(offset) else []
    if unanswered:
        file.read_again_from(next(iter(unanswered.values()))[0])
    return reports[-REMEMBERED:], reply


def _denial(call: Json, end: Json) -> list[Message]:
    match end.get("error"):
        case {"code": "denied", "message": str(text)} if HALT not in text and DENIAL not in text:
            return [tool_result(call.get("toolName"), call.get("arguments"), text, True)]
    return []
