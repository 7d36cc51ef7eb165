"""Gemini CLI's hook events."""

import re

from ...routes.hook.notes import is_first_time, remember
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

_DELEGATE = "invoke_agent"
_NO_ANSWER = "[no response text]"
_WRAPPING = r"(?m)^(?:</?untrusted_context>|Process Group PGID: \d+)$\n?"
# Gemini's own guard warns the model when it asks for a sequence of up to 5 calls for the 5th time.
_GUARD_WARNING = "System: Potential loop detected. Details: Repeated tool call"
_GUARD_LAPS = _GUARD_LONGEST = 5


def read(event: Json, notes: Json) -> Step | None:
    match event["hook_event_name"]:
        case "BeforeAgent":
            notes["delegated"] = 0
            return Step(prompt(event.get("prompt")), reaches_model=True)
        case "BeforeModel":
            return _before_model(
                [text_of(it.get("content")) for it in event["llm_request"]["messages"]], notes
            )
        case "BeforeTool" if event["tool_name"] == _DELEGATE:
            notes["crowded"] = bool(notes.get("delegated"))
            notes["delegated"] = notes.get("delegated", 0) + 1
            notes["subagents"] = notes.get("subagents", 0) + 1
        case "AfterTool":
            return _after_tool(event, notes)
        case "AfterAgent":
            outcome = text_of(event.get("prompt_response")).strip()
            # A failed request ends like this too, and cannot be told from an empty answer.
            summary = {"outcome": outcome, "actions": [], "interrupted": outcome == _NO_ANSWER}
            return Step(("run/end", summary), ends_run=True)
    return None


def answer(event: Json, verdict: Verdict) -> Json:
    name = event["hook_event_name"]
    return verdict.as_output(name, keep_going="deny" if name == "AfterAgent" else None)


def _subagent(notes: Json) -> str | None:
    """Events do not say whose they are: all that happens during a delegation is the subagent's."""
    return f"subagent-{notes['subagents']}" if notes.get("delegated") else None


def _cannot_tell_whose(notes: Json) -> bool:
    """Subagents that run side by side cannot be told apart, and together they might look like a loop."""
    return bool(notes.get("delegated") and notes["crowded"])


def _after_tool(event: Json, notes: Json) -> Step | None:
    name, args, response = event["tool_name"], event.get("tool_input"), event.get("tool_response") or {}
    finished = None
    if name == _DELEGATE and notes.get("delegated"):
        finished = _subagent(notes)
        notes["delegated"] -= 1
    elif _cannot_tell_whose(notes):
        return None
    subagent = None if finished else _subagent(notes)
    if subagent is None:
        remember(notes, "calls", [name, digest(args)], _GUARD_LAPS * _GUARD_LONGEST)
        notes["calls_since_correction"] = notes.get("calls_since_correction", float("inf")) + 1
    notes["turn_open"] = True
    text = re.sub(_WRAPPING, "", text_of(response.get("llmContent"))).removeprefix("Output: ")
    result = tool_result(name, args, text, error=bool(response.get("error")))
    return Step(result, subagent=subagent, reaches_model=True, finished=finished)


def _before_model(messages: list[str], notes: Json) -> Step | None:
    if messages and messages[0].startswith("<session_context>"):
        # The main agent speaks, so a delegation that was refused or cancelled is over too.
        notes["delegated"] = 0
    if _cannot_tell_whose(notes):
        return None
    reports = [TURN_END] if notes.pop("turn_open", False) else []
    # PreCompress fires before every request, so only a new summary proves a compaction.
    summary = next((text for text in messages[:3] if "<state_snapshot>" in text), None)
    if summary and is_first_time(notes, "summaries", summary):
        reports.append(COMPACTED)
    refused = _loop_that_went_on(notes) if messages and messages[-1].startswith(_GUARD_WARNING) else []
    return Step(*reports, *refused, subagent=_subagent(notes), host_corrects=bool(refused))


def _loop_that_went_on(notes: Json) -> list[Message]:
    """The laps that Gemini's guard counted, if we have corrected this very loop.

    They are the second detection, so the policy's stop takes the place of Gemini's warning.
    """
    calls, since = notes.get("calls", []), notes.pop("calls_since_correction", float("inf"))
    for length in range(1, _GUARD_LONGEST + 1):
        lap = calls[-length:]
        # The last call of the last lap was refused, so it is not among them.
        laps = lap * (_GUARD_LAPS - 1)
        if laps == calls[-len(laps) :]:
            if since >= len(laps):
                break
            reports = [tool_result(name, {"call": key}, "refused", error=True) for name, key in lap]
            return [each for report in reports * _GUARD_LAPS for each in (report, TURN_END)]
    return []
