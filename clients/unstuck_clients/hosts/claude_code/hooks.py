"""Claude Code's hook events."""

import os
from collections.abc import Sequence

from ...formats.content import digest_of, text_of
from ...routes.hook.reports import COMPACTED, TURN_END, Json, Message, prompt, tool_result
from ...routes.hook.state import REMEMBERED, HookState
from ...routes.hook.step import HookAnswer, HookStep
from .wakeups import is_wakeup

_DELIBERATE: Message = ("session/control", {"action": "ignore-next-run"})


class State(HookState):
    # The calls that had an event of their own, and how the scheduled prompts open.
    calls: Sequence[str] = ()
    scheduled: Sequence[str] = ()


def read(event: Json, state: State) -> HookStep | None:
    subagent = event.get("agent_id")
    match event["hook_event_name"]:
        case "UserPromptSubmit":
            return HookStep(*_prompt(event, state), subagent=subagent, reaches_model=True)
        case "PostToolBatch":
            # Only this event has the results as the model reads them, and the calls that were never run.
            calls = [it for it in event["tool_calls"] if it.get("tool_use_id") not in state.calls]
            return HookStep(*map(_result, calls), TURN_END, subagent=subagent, reaches_model=True)
        case "PostToolUse" | "PostToolUseFailure" if not event.get("is_interrupt"):
            if event.get("tool_use_id"):
                state.calls = [*state.calls, event["tool_use_id"]][-REMEMBERED:]
            return HookStep(_result(event), subagent=subagent, reaches_model=True)
        case "PostCompact":
            return HookStep(COMPACTED, subagent=subagent)
        case "Stop":
            state.scheduled = [_opening(it.get("prompt")) for it in event.get("session_crons") or []]
            # Every call is reported, so a run with none really made none.
            summary: Json = {"outcome": event.get("last_assistant_message"), "actions": []}
            return HookStep(("run/end", summary), subagent=subagent, ends_run=True)
        case "SubagentStop" if subagent:
            return HookStep(subagent=subagent, finished=subagent)
    return None


def output(event: Json, answer: HookAnswer, state: State) -> Json | str:
    name = event["hook_event_name"]
    if name == "SessionEnd" and state.stop and os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli":
        # `claude -p` prints nothing of a stop, but it does print why a hook failed at the session's end.
        return state.stop
    output = answer.as_output(name, keep_going="block" if name == "Stop" else None)
    if answer.stop and name == "UserPromptSubmit":
        output |= {"decision": "block", "reason": answer.stop}
    elif answer.stop:
        # The JSON stream leaves out `stopReason`.
        output.setdefault("systemMessage", answer.stop)
    return output


def sample_run(args: Json, result: str) -> tuple[Json, Json]:
    calls = [{"tool_name": "Bash", "tool_input": args, "tool_response": result}]
    return {"hook_event_name": "UserPromptSubmit"}, {"hook_event_name": "PostToolBatch", "tool_calls": calls}


def _opening(text: object) -> str:
    """The list of schedules cuts long prompts short."""
    return digest_of(text_of(text)[:200])


def _prompt(event: Json, state: State) -> list[Message]:
    text, source = text_of(event.get("prompt")), event.get("source")
    if is_wakeup(text, source) or (_opening(text) in state.scheduled and source != "user"):
        return [_DELIBERATE, prompt(text, "host")]
    # Not every release names the source, and a scheduled prompt may have been expanded.
    scheduled = [_DELIBERATE] if source is None and state.scheduled else []
    return [*scheduled, prompt(text, {"user": "user", "system": "host"}.get(str(source)))]


def _result(call: Json) -> Message:
    response = call.get("tool_response", call.get("error"))
    if isinstance(response, dict) and "stdout" in response:
        response = f"{response['stdout']}\n{response.get('stderr', '')}".strip()
    failed = "error" in call or text_of(response).startswith(("<tool_use_error>", "Exit code "))
    return tool_result(call["tool_name"], call.get("tool_input"), response, failed)
