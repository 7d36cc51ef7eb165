"""Gemini CLI's hook events."""

from collections.abc import Sequence

from ...formats.content import digest_of, flatten, text_of
from ...routes.hook.reports import COMPACTED, TURN_END, Json, Message, prompt, tool_result
from ...routes.hook.state import HookState
from ...routes.hook.step import HookAnswer, HookStep
from .output import unwrapped

_DELEGATE = "invoke_agent"
_NO_ANSWER = "[no response text]"
# Gemini's own guard warns the model when it asks for a sequence of up to 5 calls for the 5th time.
_GUARD_WARNING = "System: Potential loop detected. Details: Repeated tool call"
_GUARD_LAPS = _GUARD_LONGEST = 5


class State(HookState):
    # How many delegations are under way and have begun, and whether some overlap.
    delegated = subagents = 0
    crowded = turn_open = False
    # The main agent's last calls, each a name and a digest.
    calls: Sequence[list[str]] = ()
    calls_since_correction = float("inf")


def read(event: Json, state: State) -> HookStep | None:
    match event["hook_event_name"]:
        case "BeforeAgent":
            state.delegated = 0
            return HookStep(prompt(event.get("prompt")), reaches_model=True)
        case "BeforeModel":
            messages = event["llm_request"]["messages"]
            return _before_model([text_of(it.get("content")) for it in messages], state)
        case "BeforeTool" if event["tool_name"] == _DELEGATE:
            state.crowded = bool(state.delegated)
            state.delegated += 1
            state.subagents += 1
        case "AfterTool":
            return _after_tool(event, state)
        case "AfterAgent":
            outcome = text_of(event.get("prompt_response")).strip()
            # A failed request ends like this too, and cannot be told from an empty answer.
            summary = {"outcome": outcome, "actions": [], "interrupted": outcome == _NO_ANSWER}
            return HookStep(("run/end", summary), ends_run=True)
    return None


def output(event: Json, answer: HookAnswer, state: State) -> Json:
    name = event["hook_event_name"]
    if answer.corrects_main_agent:
        state.calls_since_correction = 0
    return answer.as_output(name, keep_going="deny" if name == "AfterAgent" else None)


def sample_run(args: Json, result: str) -> tuple[Json, Json]:
    call = {"tool_name": "run_shell_command", "tool_input": args, "tool_response": {"llmContent": result}}
    return {"hook_event_name": "BeforeAgent"}, {"hook_event_name": "AfterTool", **call}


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
    if subagent is None:
        state.calls = [*state.calls, [name, digest_of(args)]][-_GUARD_LAPS * _GUARD_LONGEST :]
        state.calls_since_correction += 1
    state.turn_open = True
    text, attached = flatten(response.get("llmContent"))
    result = tool_result(name, args, unwrapped(text), bool(response.get("error")), attached)
    return HookStep(result, subagent=subagent, reaches_model=True, finished=finished)


def _before_model(messages: list[str], state: State) -> HookStep | None:
    if messages and messages[0].startswith("<session_context>"):
        # The main agent speaks, so a delegation that was refused or cancelled is over too.
        state.delegated = 0
    if _cannot_tell_whose(state):
        return None
    reports, state.turn_open = [TURN_END] * state.turn_open, False
    # PreCompress fires before every request, so only a new summary proves a compaction.
    summary = next((text for text in messages[:3] if "<state_snapshot>" in text), None)
    if summary and state.is_first_time(summary):
        reports.append(COMPACTED)
    refused = _loop_that_went_on(state) if messages and messages[-1].startswith(_GUARD_WARNING) else []
    return HookStep(*reports, *refused, subagent=_subagent(state), host_corrects=bool(refused))


def _loop_that_went_on(state: State) -> list[Message]:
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
            reports = [tool_result(name, {"call": key}, "refused", True) for name, key in lap]
            return [each for report in reports * _GUARD_LAPS for each in (report, TURN_END)]
    return []
