"""Gemini CLI's hook events."""

from collections.abc import Sequence

from ...formats.content import digest_of, flatten, text_of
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
from .output import FROM_HOST, SHELL, command_failed, unwrapped

# Its shell is given no session id, only this.
SHELL_VARIABLE = "GEMINI_CLI"
_DELEGATE = "invoke_agent"
_NO_ANSWER = "[no response text]"
# Gemini's own guard warns the model when it asks for a sequence of up to 5 calls for the 5th time.
_GUARD_WARNING = "System: Potential loop detected. Details: Repeated tool call"
_GUARD_LAPS = _GUARD_LONGEST = 5
# It discards that response, words and all, before any hook sees it.
_ANSWER_IN_THE_CALL = "Here, that answer is safest in the call: a reply beside the same call again is lost."


class State(HookState):
    # How many delegations are under way and have begun, and whether some overlap.
    delegated = subagents = 0
    crowded = turn_open = False
    # The main agent's last calls, each a name and a digest.
    calls: Sequence[list[str]] = ()
    calls_since_correction = float("inf")
    # When the main agent's last response ended.
    responded_at: str | None = None
    # The tools whose failure had an event, and the ids of the failed calls that were seen in the chat.
    failures: Sequence[str] = ()
    failed_calls: Sequence[str] = ()
    # We ended the run, since only its end can deliver a correction.
    cut_short = False


def read(event: Json, state: State) -> HookStep | None:
    match event["hook_event_name"]:
        case "BeforeAgent":
            state.delegated, state.failures = 0, ()
            Transcript(event.get("transcript_path"), state).skip()
            return HookStep(
                prompt(event.get("prompt"), "host" if _is_own(event) else None), reaches_model=True
            )
        case "BeforeModel":
            messages = event["llm_request"]["messages"]
            return _before_model(event, [text_of(it.get("content")) for it in messages], state)
        case "BeforeTool" if event["tool_name"] == _DELEGATE:
            state.crowded = bool(state.delegated)
            state.delegated += 1
            state.subagents += 1
        case "AfterTool":
            return _after_tool(event, state)
        case "AfterAgent":
            outcome = text_of(event.get("prompt_response")).strip()
            # A failed request ends like this too, and cannot be told from an empty answer.
            interrupted, state.cut_short = state.cut_short or outcome == _NO_ANSWER, False
            summary = {"outcome": outcome, "actions": [], "interrupted": interrupted}
            return HookStep(("run/end", summary), ends_run=True)
    return None


def output(event: Json, answer: HookAnswer, state: State) -> Json:
    name = event["hook_event_name"]
    if answer.corrects_main_agent:
        state.calls_since_correction = 0
    if not state.delegated and any("deliberate" in message for message in answer.for_model):
        answer.for_model.append(_ANSWER_IN_THE_CALL)
    if answer.refusal:
        # A prompt that is stopped, and not denied, stays in the history.
        return {"decision": "deny", "reason": answer.halt if _is_own(event) else answer.shown}
    if answer.halt:
        # Gemini shows the person this reason, and keeps it from the model.
        if state.delegated:
            return answer.as_output(name, keep_going=None)
        return {"continue": False, "stopReason": answer.shown or answer.halt}
    if answer.holds_correction and not state.delegated:
        state.cut_short = True
        return {"decision": "deny", "reason": answer.shown}
    return answer.as_output(name, keep_going="deny" if name == "AfterAgent" else None)


def sample_run(args: Json, result: str) -> tuple[Json, Json]:
    call = {"tool_name": "run_shell_command", "tool_input": args, "tool_response": {"llmContent": result}}
    return {"hook_event_name": "BeforeAgent"}, {"hook_event_name": "AfterTool", **call}


def _is_own(event: Json) -> bool:
    """Gemini prompts by itself after a turn without text, such as a stopped one, and with our correction."""
    return text_of(event.get("prompt")).startswith((*FROM_HOST, "[unstuck] "))


def _subagent(state: State) -> str | None:
    """Events do not say whose they are: all that happens during a delegation is the subagent's."""
    return f"subagent-{state.subagents}" if state.delegated else None


def _cannot_tell_whose(state: State) -> bool:
    """Subagents that run side by side cannot be told apart, and together they might look like a loop."""
    return bool(state.delegated and state.crowded)


def _after_tool(event: Json, state: State) -> HookStep | None:
    name, args, response = event["tool_name"], event.get("tool_input"), event.get("tool_response") or {}
    finished = None
    if name == _DELEGATE and state.delegated:
        finished = _subagent(state)
        state.delegated -= 1
    elif _cannot_tell_whose(state):
        return None
    subagent = None if finished else _subagent(state)
    state.turn_open = True
    text, attached = flatten(response.get("llmContent"))
    failed = bool(response.get("error")) or (command_failed(text) if name == SHELL else False)
    missed, took = [], None
    if subagent is None:
        state.failures = [*state.failures, name] if response.get("error") else state.failures
        missed, took = _news(event, state), seconds_between(state.responded_at, event.get("timestamp"))
        _count(name, args, state)
    result = tool_result(name, args, unwrapped(text), failed, attached, duration_s=took)
    return HookStep(result, missed=missed, subagent=subagent, reaches_model=True, finished=finished)


def _count(name: str, args: object, state: State) -> None:
    """As Gemini's guard does, whether or not the call was run."""
    state.calls = [*state.calls, [name, digest_of(args)]][-_GUARD_LAPS * _GUARD_LONGEST :]
    state.calls_since_correction += 1


def _before_model(event: Json, messages: list[str], state: State) -> HookStep | None:
    if messages and messages[0].startswith("<session_context>"):
        # The main agent speaks, so a delegation that was refused or cancelled is over too.
        state.delegated = 0
    if _cannot_tell_whose(state):
        return None
    missed = [] if state.delegated else _news(event, state)
    reports = state.first_turn(_subagent(state)) or [TURN_END] * (state.turn_open or bool(missed))
    state.turn_open, state.responded_at = False, state.responded_at if state.delegated else None
    # PreCompress fires before every request, so only a new summary proves a compaction.
    summary = next((text for text in messages[:3] if "<state_snapshot>" in text), None)
    if summary and state.is_first_time(summary):
        reports.append(COMPACTED)
    refused = _loop_that_went_on(event, state) if messages and messages[-1].startswith(_GUARD_WARNING) else []
    return HookStep(*reports, *refused, missed=missed, subagent=_subagent(state), host_corrects=bool(refused))


def _news(event: Json, state: State) -> list[Message]:
    """From the chat, the model's answer and the calls that Gemini rejected. Neither has an event."""
    reports = []
    for _, message in Transcript(event.get("transcript_path"), state).news(b'"gemini"'):
        # A message is written when the response ends, and again with its calls when they have ended.
        match message:
            case {"type": "gemini", "toolCalls": [*calls]}:
                reports += [_rejection(call, state) for call in calls if _was_rejected(call, state)]
            case {"type": "gemini"}:
                state.responded_at = str(message.get("timestamp"))
                reports += answer_in(text_of(message.get("content")))
    return reports[-REMEMBERED:]


def _was_rejected(call: Json, state: State) -> bool:
    if call.get("status") != "error" or call.get("id") in state.failed_calls:
        return False
    state.failed_calls = [*state.failed_calls, str(call.get("id"))][-REMEMBERED:]
    if call.get("name") not in (failures := list(state.failures)):
        return True
    failures.remove(call["name"])
    state.failures = failures
    return False


def _rejection(call: Json, state: State) -> Message:
    _count(str(call.get("name")), call.get("args"), state)
    return tool_result(call.get("name"), call.get("args"), call.get("resultDisplay"), True)


def _loop_that_went_on(event: Json, state: State) -> list[Message]:
    """The laps that Gemini's guard counted, if we have corrected this very loop.

    They are the second detection, so the policy's stop takes the place of Gemini's warning.
    """
    calls, since = list(state.calls), state.calls_since_correction
    state.calls_since_correction = float("inf")
    for length in range(1, _GUARD_LONGEST + 1):
        lap = calls[-length:]
        # The last call of the last lap was refused, so it is not among them.
        laps = lap * (_GUARD_LAPS - 1)
        if laps == calls[-len(laps) :]:
            if since >= len(laps):
                break
            # With their own arguments, so that an answer or an `allow` holds for them.
            chat = Transcript(event.get("transcript_path"), state).latest(b'"toolCalls"')
            args = {
                digest_of(it.get("args")): it.get("args") for each in chat for it in each.get("toolCalls", ())
            }
            reports = [tool_result(name, args.get(key, {"call": key}), "refused", True) for name, key in lap]
            return [each for report in reports * _GUARD_LAPS for each in (report, TURN_END)]
    return []
