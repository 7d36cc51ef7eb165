"""Claude Code's hook events."""

import os

from ...routes.hook.notes import remember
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

# The person scheduled these, or a task has news: the same answer each time is no loop.
_WAKEUPS = ("loop_wakeup", "schedule_wakeup", "poll_event")
_DELIBERATE: Message = ("session/control", {"action": "ignore-next-run"})


def read(event: Json, notes: Json) -> Step | None:
    subagent = event.get("agent_id")
    match event["hook_event_name"]:
        case "UserPromptSubmit":
            return Step(*_prompt(event, notes), subagent=subagent, reaches_model=True)
        case "PostToolBatch":
            # Only this event has the results as the model reads them, and the calls that were never run.
            calls = [it for it in event["tool_calls"] if it.get("tool_use_id") not in notes.get("calls", [])]
            return Step(*map(_result, calls), TURN_END, subagent=subagent, reaches_model=True)
        case "PostToolUse" | "PostToolUseFailure" if not event.get("is_interrupt"):
            if event.get("tool_use_id"):
                remember(notes, "calls", event["tool_use_id"])
            return Step(_result(event), subagent=subagent, reaches_model=True)
        case "PostCompact":
            return Step(COMPACTED, subagent=subagent)
        case "Stop":
            notes["scheduled"] = [_opening(it.get("prompt")) for it in event.get("session_crons") or []]
            # Every call is reported, so a run with none really made none.
            summary: Json = {"outcome": event.get("last_assistant_message"), "actions": []}
            return Step(("run/end", summary), subagent=subagent, ends_run=True)
        case "SubagentStop" if subagent:
            return Step(subagent=subagent, finished=subagent)
    return None


def answer(event: Json, verdict: Verdict) -> Json:
    name = event["hook_event_name"]
    output = verdict.as_output(name, keep_going="block" if name == "Stop" else None)
    if verdict.stop and name == "UserPromptSubmit":
        output |= {"decision": "block", "reason": verdict.stop}
    elif verdict.stop:
        # The JSON stream leaves out `stopReason`.
        output.setdefault("systemMessage", verdict.stop)
    return output


def last_words(event: Json, notes: Json) -> str | None:
    """`claude -p` prints nothing of a stop, but it does print why a hook failed at the session's end."""
    printing = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
    return notes.pop("stop", None) if printing and event["hook_event_name"] == "SessionEnd" else None


def _opening(text: object) -> str:
    """The list of schedules cuts long prompts short."""
    return digest(text_of(text)[:200])


def _prompt(event: Json, notes: Json) -> list[Message]:
    text, source = text_of(event.get("prompt")), event.get("source")
    automatic = text.startswith("<task-notification>") or _opening(text) in notes.get("scheduled", [])
    if source in _WAKEUPS or (automatic and source != "user"):
        return [_DELIBERATE, prompt(text, "host")]
    # Not every release names the source, and a scheduled prompt may have been expanded.
    scheduled = [_DELIBERATE] if source is None and notes.get("scheduled") else []
    return [*scheduled, prompt(text, {"user": "user", "system": "host"}.get(str(source)))]


def _result(call: Json) -> Message:
    response = call.get("tool_response", call.get("error"))
    if isinstance(response, dict) and "stdout" in response:
        response = f"{response['stdout']}\n{response.get('stderr', '')}".strip()
    text = text_of(response)
    failed = "error" in call or text.startswith(("<tool_use_error>", "Exit code "))
    return tool_result(call["tool_name"], call.get("tool_input"), text, error=failed)
