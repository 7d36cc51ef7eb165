"""Claude Code's hook events."""

import os
import re
from collections.abc import Sequence

from ...enclosing_run import report_stop
from ...formats.content import digest_of, text_of
from ...routes.hook.reports import COMPACTED, TURN_END, Json, Message, answer_in, prompt, tool_result
from ...routes.hook.state import REMEMBERED, HookState
from ...routes.hook.step import HookAnswer, HookStep
from ...routes.hook.transcript import Transcript
from .details import command_failed
from .wakeups import is_wakeup

SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
_DELIBERATE: Message = ("session/control", {"action": "ignore-next-run"})


class State(HookState):
    # The calls that had an event of their own, and how the scheduled prompts open.
    calls: Sequence[str] = ()
    scheduled: Sequence[str] = ()
    # Id, failure and seconds of each call whose batch has yet to end.
    ran: Sequence[tuple[str, bool | None, float]] = ()
    # The last prompt was refused, so `claude -p` has printed why.
    refused = False
    # The event by which this run's failure was reported.
    failure_seen_at: str | None = None


def read(event: Json, state: State) -> HookStep | None:
    # Copilot CLI runs a project's hooks for Claude Code too, with events of its own.
    is_copilots = "timestamp" in event and "COPILOT_CLI" in os.environ
    # The mod marks the events that it has dealt with.
    if is_copilots or event.get("unstuck_mod"):
        return None
    subagent = event.get("agent_id")
    match event["hook_event_name"]:
        case "UserPromptSubmit":
            _transcript(event, state).skip()
            state.failure_seen_at = None
            return HookStep(*_prompt(event, state), subagent=subagent, reaches_model=True)
        case "PostToolBatch":
            # Only this event has the results as the model reads them, and the calls that were never run.
            calls = [it for it in event["tool_calls"] if it.get("tool_use_id") not in state.calls]
            reports = [
                *state.first_turn(subagent),
                *_answers(event, state),
                *(_result(it, state) for it in calls),
            ]
            return HookStep(*reports, TURN_END, subagent=subagent, reaches_model=True)
        case "PostToolUse" | "PostToolUseFailure" if "duration_ms" in event:
            # A release that gives this has batches too, which lack both facts.
            facts = event["tool_use_id"], _failed(event), max(event["duration_ms"], 0) / 1000
            state.ran = [*state.ran, facts][-REMEMBERED:]
        case "PostToolUse" | "PostToolUseFailure" if not event.get("is_interrupt"):
            if event.get("tool_use_id"):
                state.calls = [*state.calls, event["tool_use_id"]][-REMEMBERED:]
            return HookStep(_result(event, state), subagent=subagent, reaches_model=True)
        case "PostCompact":
            return HookStep(COMPACTED, subagent=subagent, reaches_person=False)
        case "Stop":
            state.scheduled = [_opening(it.get("prompt")) for it in event.get("session_crons") or []]
            # Every call is reported, so a run with none really made none.
            summary: Json = {"outcome": event.get("last_assistant_message"), "actions": []}
            return HookStep(("run/end", summary), subagent=subagent, ends_run=True)
        case "StopFailure" if subagent or state.failure_seen_at != "SessionEnd":
            error = event.get("last_assistant_message") or event.get("error_details") or event.get("error")
            return _failure(text_of(error), event, state)
        case "SessionEnd":
            return _session_end(event, state)
        case "SubagentStop" if subagent:
            return HookStep(subagent=subagent, finished=subagent)
    return None


def output(event: Json, answer: HookAnswer, state: State) -> Json | str:
    name = event["hook_event_name"]
    if name == "SessionEnd" and os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli":
        # `claude -p` prints nothing of a stop, but it does print why a hook failed at the session's end.
        return event.get("unstuck_stop", {}).get("unprinted") or (not state.refused and state.stop) or {}
    if name in ("PostCompact", "StopFailure"):
        # One would be shown as raw JSON, and the other is ignored.
        return {}
    output = answer.as_output(name, keep_going="block" if name == "Stop" else None)
    if name == "UserPromptSubmit":
        state.refused = bool(answer.refusal)
        if answer.refusal:
            output["hookSpecificOutput"] = {"hookEventName": name, "suppressOriginalPrompt": True}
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


def _transcript(event: Json, state: State) -> Transcript:
    path = str(event.get("transcript_path"))
    if event.get("agent_id"):
        path = f"{path.removesuffix('.jsonl')}/subagents/agent-{event['agent_id']}.jsonl"
    return Transcript(path, state)


def _answers(event: Json, state: State) -> list[Message]:
    """No event has what the model says between its calls."""
    reports = []
    for _, record in _transcript(event, state).news(b'"assistant"'):
        match record:
            case {"type": "assistant", "message": {"content": [*blocks]}}:
                reports += answer_in(text_of([it for it in blocks if "text" in it]))
    return reports


def _session_end(event: Json, state: State) -> HookStep | None:
    if stop := event.get("unstuck_stop"):  # from the mod
        report_stop("claude-code", event["session_id"], stop["kind"], stop["reason"])
    elif not state.failure_seen_at:
        # `claude -p` does not wait for its StopFailure hook, and may have killed it.
        match _transcript(event, state).news(b'"assistant"'):
            case [*_, (_, {"isApiErrorMessage": True, "message": {"content": content}})]:
                return _failure(text_of(content), event, state)
    return None


def _failure(error: str, event: Json, state: State) -> HookStep:
    if not (subagent := event.get("agent_id")):
        state.failure_seen_at = event["hook_event_name"]
    status = re.match(r"API Error: ([45]\d\d)\b", error)
    report: Message = "run/end", {"error": error, "status": int(status[1]) if status else None}
    return HookStep(report, subagent=subagent, reaches_person=False)


def _failed(event: Json) -> bool | None:
    if event["hook_event_name"] == "PostToolUseFailure":
        return True
    return command_failed(event["tool_response"]) if isinstance(event.get("tool_response"), dict) else False


def _result(call: Json, state: State) -> Message:
    response = call.get("tool_response", call.get("error"))
    if isinstance(response, dict) and "stdout" in response:
        response = f"{response['stdout']}\n{response.get('stderr', '')}".strip()
    marked = "error" in call or text_of(response).startswith(("<tool_use_error>", "Exit code "))
    stated = ((failed, took) for id, failed, took in state.ran if id == call.get("tool_use_id"))
    failed, duration_s = next(stated, (marked or None, None))
    return tool_result(call["tool_name"], call.get("tool_input"), response, failed, duration_s=duration_s)
