"""Codex's hook events."""

from ...formats.content import digest_of
from ...routes.hook.reports import COMPACTED, TURN_END, Json, Message, prompt, tool_result
from ...routes.hook.state import HookState
from ...routes.hook.step import HookAnswer, HookStep

_PATCH = "apply_patch"
_CANNOT_STOP = "Codex's hooks cannot end a turn, so its calls are denied. For a real stop, use `unstuck run`."


class State(HookState):
    def __init__(self) -> None:
        # For each agent: its last event was a result, or the digest of a patch that has had none yet.
        self.last: dict[str, str | bool] = {}


def read(event: Json, state: State) -> HookStep | None:
    subagent = event.get("agent_id")
    last = state.last.pop(subagent or "", None)
    match event["hook_event_name"]:
        case "UserPromptSubmit":
            return HookStep(prompt(event.get("prompt")), subagent=subagent, reaches_model=True)
        case "PreToolUse":
            if event["tool_name"] == _PATCH:
                state.last[subagent or ""] = digest_of(event.get("tool_input"))
            return HookStep(*_before_call(last), subagent=subagent, reaches_model=True)
        case "PostToolUse":
            state.last[subagent or ""] = True
            return HookStep(_result(event), subagent=subagent, reaches_model=True)
        case "PostCompact":
            return HookStep(COMPACTED, subagent=subagent)
        case "Stop":
            summary = {"outcome": event.get("last_assistant_message")}
            return HookStep(("run/end", summary), subagent=subagent, ends_run=True)
        case "SubagentStop" if subagent:
            return HookStep(subagent=subagent, finished=subagent)
    return None


def output(event: Json, answer: HookAnswer, state: State) -> Json:
    name = event["hook_event_name"]
    if not answer.stop or name not in ("PreToolUse", "PostToolUse"):
        return answer.as_output(name, keep_going="block" if name == "Stop" else None)
    explanation = f"{answer.stop} {_CANNOT_STOP}"
    if name == "PostToolUse":
        return {"systemMessage": "\n".join([*answer.for_person, explanation])}
    reason = f"{explanation} Make no more calls. End your turn now, and pass all of this on"
    denial = {"hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason}
    told = {"systemMessage": "\n".join(answer.for_person)} if answer.for_person else {}
    return {**told, "hookSpecificOutput": denial}


def sample_run(args: Json, result: str) -> tuple[Json, Json]:
    call = {"tool_name": "Bash", "tool_input": args, "tool_response": result}
    return {"hook_event_name": "UserPromptSubmit"}, {"hook_event_name": "PostToolUse", **call}


def _before_call(last: str | bool | None) -> list[Message]:
    """Codex marks no turns, but parallel calls all start before the first of them ends."""
    if isinstance(last, str):
        # A patch runs alone, and one that fails has no event of its own.
        return [tool_result(_PATCH, {"patch": last}, "patch failed", True, last), TURN_END]
    return [TURN_END] if last else []


def _result(event: Json) -> Message:
    name, args = event["tool_name"], event.get("tool_input")
    if name == _PATCH and isinstance(args, dict) and "command" in args:
        args = {"patch": args["command"]}
    return tool_result(name, args, event.get("tool_response"), None)
