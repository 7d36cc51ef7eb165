"""Codex's hook events."""

from ...routes.hook import wording
from ...routes.hook.step import (
    COMPACTED,
    TURN_END,
    Json,
    Message,
    Step,
    Verdict,
    digest,
    prompt,
    text_of,
    tool_result,
)

_PATCH = "apply_patch"


def read(event: Json, notes: Json) -> Step | None:
    subagent = event.get("agent_id")
    # For each agent: its last event was a result, or the digest of a patch that has had none yet.
    last = notes.setdefault("last", {}).pop(subagent or "", None)
    match event["hook_event_name"]:
        case "UserPromptSubmit":
            return Step(prompt(event.get("prompt")), subagent=subagent, reaches_model=True)
        case "PreToolUse":
            if event["tool_name"] == _PATCH:
                notes["last"][subagent or ""] = digest(event.get("tool_input"))
            return Step(*_before_call(last), subagent=subagent, reaches_model=True)
        case "PostToolUse":
            notes["last"][subagent or ""] = True
            return Step(_result(event), subagent=subagent, reaches_model=True)
        case "PostCompact":
            return Step(COMPACTED, subagent=subagent)
        case "Stop":
            summary = {"outcome": event.get("last_assistant_message")}
            return Step(("run/end", summary), subagent=subagent, ends_run=True)
        case "SubagentStop" if subagent:
            return Step(subagent=subagent, finished=subagent)
    return None


def answer(event: Json, verdict: Verdict) -> Json:
    name = event["hook_event_name"]
    if not verdict.stop or name not in ("PreToolUse", "PostToolUse"):
        return verdict.as_output(name, keep_going="block" if name == "Stop" else None)
    explanation = f"{verdict.stop} {wording.CODEX_CANNOT_STOP}"
    if name == "PostToolUse":
        return {"systemMessage": "\n".join([*verdict.for_person, explanation])}
    reason = f"{explanation} {wording.END_YOUR_TURN}"
    denial = {"hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason}
    told = {"systemMessage": "\n".join(verdict.for_person)} if verdict.for_person else {}
    return {**told, "hookSpecificOutput": denial}


def _before_call(last: str | bool | None) -> list[Message]:
    """Codex marks no turns, but parallel calls all start before the first of them ends."""
    if isinstance(last, str):
        # A patch runs alone, and one that fails has no event of its own.
        return [tool_result(_PATCH, {"patch": last}, f"patch {last} failed", error=True), TURN_END]
    return [TURN_END] if last else []


def _result(event: Json) -> Message:
    name, args = event["tool_name"], event.get("tool_input")
    if name == _PATCH and isinstance(args, dict) and "command" in args:
        args = {"patch": args["command"]}
    return tool_result(name, args, text_of(event.get("tool_response")))
