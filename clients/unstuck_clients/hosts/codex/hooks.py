"""Codex's hook events."""

import json
from contextlib import suppress

from ...formats.content import digest_of, text_of
from ...routes.hook.reports import COMPACTED, TURN_END, Json, Message, answer_in, prompt, tool_result
from ...routes.hook.state import REMEMBERED, HookState
from ...routes.hook.step import HookAnswer, HookStep
from ...routes.hook.transcript import Transcript
from .output import is_rejection

SESSION_VARIABLE = "CODEX_THREAD_ID"
_PATCH = "apply_patch"
_OUT_OF_REACH = (
    "unstuck: the agent keeps making calls that Codex rejects, where no hook reaches it. Press Esc."
)


class State(HookState):
    # Entries from the first release have no hook for the start of a turn.
    sees_requests = False

    def __init__(self) -> None:
        # For each agent: its last event was a result, or the digest of a patch that has had none yet.
        self.last: dict[str, str | bool] = {}


def read(event: Json, state: State) -> HookStep | None:
    subagent, rollout = event.get("agent_id"), Transcript(event.get("transcript_path"), state)
    name, last = event["hook_event_name"], state.last.pop(subagent or "", None)
    if name == "UserPromptSubmit":
        rollout.skip()
        return HookStep(prompt(event.get("prompt")), subagent=subagent, reaches_model=True)
    if name == "PostCompact":
        return HookStep(COMPACTED, subagent=subagent)
    if name == "SubagentStop":
        return HookStep(subagent=subagent, finished=subagent) if subagent else None
    missed, commands = _news(rollout, state)
    match name:
        case "PreModelRequest":
            state.sees_requests = True
            ended = state.first_turn(subagent) or [TURN_END] * bool(last or missed)
            return HookStep(*_lost_patch(last), *ended, missed=missed, subagent=subagent)
        case "PreToolUse":
            if event["tool_name"] == _PATCH and not rollout.exists:
                state.last[subagent or ""] = digest_of(event.get("tool_input"))
            # Parallel calls mostly all start before the first of them ends.
            ended = [] if state.sees_requests else state.first_turn(subagent) or [TURN_END] * bool(last)
            return HookStep(*_lost_patch(last), *ended, missed=missed, subagent=subagent, reaches_model=True)
        case "PostToolUse":
            state.last[subagent or ""] = True
            result = _result(event, commands.get(event.get("tool_use_id"), {}))
            return HookStep(result, missed=missed, subagent=subagent, reaches_model=True)
        case "Stop":
            summary = {"outcome": event.get("last_assistant_message")}
            rejected = [report for report in missed if report[0] == "tool/result"]
            return HookStep(("run/end", summary), missed=rejected, subagent=subagent, ends_run=True)
    return None


def output(event: Json, answer: HookAnswer, state: State) -> Json | str:
    name = event["hook_event_name"]
    if name == "PreModelRequest":
        # Codex ignores all that this hook says, unless it fails.
        return (_OUT_OF_REACH if answer.holds_correction else answer.shown) or {}
    if not answer.halt or name not in ("PreToolUse", "PostToolUse"):
        return answer.as_output(name, keep_going="block" if name == "Stop" else None)
    # Tool hooks cannot end a turn.
    shown = {"systemMessage": answer.shown} if answer.shown else {}
    return shown | answer.as_denial() if name == "PreToolUse" else shown


def sample_run(args: Json, result: str) -> tuple[Json, Json]:
    call = {"tool_name": "Bash", "tool_input": args, "tool_response": result}
    return {"hook_event_name": "UserPromptSubmit"}, {"hook_event_name": "PostToolUse", **call}


def _lost_patch(last: str | bool | None) -> list[Message]:
    """A patch runs alone, and one that fails has no event. With no rollout, this is all that shows of it."""
    return [tool_result(_PATCH, {"patch": last}, "patch failed", True, last)] if isinstance(last, str) else []


def _result(event: Json, command: Json) -> Message:
    name, args, response = event["tool_name"], event.get("tool_input"), event.get("tool_response")
    if name == _PATCH and isinstance(args, dict) and "command" in args:
        return tool_result(name, {"patch": args["command"]}, response, False)
    match command, response:
        case {"exit_code": int(code), "duration": {"secs": int(whole), "nanos": int(nanos)}}, _:
            return tool_result(name, args, response, code != 0, duration_s=whole + nanos / 1e9)
        case _, {"isError": bool(failed)}:
            return tool_result(name, args, response, failed)
    return tool_result(name, args, response, None)


def _news(rollout: Transcript, state: State) -> tuple[list[Message], dict[object, Json]]:
    """Reports of the calls that Codex rejected and of the model's answer, and how each command ended."""
    reports: list[Message] = []
    commands: dict[object, Json] = {}
    unanswered: dict[str, tuple[int, Json]] = {}

    for offset, record in rollout.news(b'"response_item"', b'"CommandExecution"'):
        match record.get("payload", {}):
            case {"item": {"id": str(id), "type": "CommandExecution"} as command}:
                commands[id] = command
            case {"role": "assistant", "content": content} if rollout.is_new(offset):
                reports += answer_in(text_of(content))
            case {"type": "function_call" | "custom_tool_call", "call_id": str(id)} as call:
                unanswered[id] = offset, call
            case {"call_id": str(id), "output": result} if id in unanswered:
                call = unanswered.pop(id)[1]
                reports += _rejection(call, text_of(result)) if rollout.is_new(offset) else []
    if unanswered:
        # The state keeps no text, so a call is read again until its result is there.
        rollout.read_again_from(next(iter(unanswered.values()))[0])
    return reports[-REMEMBERED:], commands


def _rejection(call: Json, text: str) -> list[Message]:
    if not is_rejection(text) or "[unstuck]" in text:
        return []
    args = call.get("arguments", call.get("input", ""))
    with suppress(ValueError, TypeError, RecursionError):
        args = {"patch": args} if call.get("name") == _PATCH else json.loads(str(args))
    return [tool_result(call.get("name"), args, text, True)]
