"""OpenHands' `StuckDetector`, asked after each prompt, call and result. Its nudge after errors counts too.

The text before a call is dropped, so more calls look equal to it. Replies are not passed on, so its rule for
monologues is idle.
"""

import logging
import re

from driving import serve
from openhands.sdk.conversation.stuck_detector import StuckDetector
from openhands.sdk.event import ActionEvent, AgentErrorEvent, MessageEvent, ObservationEvent
from openhands.sdk.llm import Message, MessageToolCall, TextContent
from openhands.sdk.tool import Action, Observation

# Message lists mark no result as an error, so one that opens like a failure is given to its error rule.
FAILURE = re.compile(
    r"error|exception|traceback|fail|invalid|denied|not found|no such|(?:returncode>|exit code:? )[1-9]", re.I
)
OPENING_CHARS = 200


class RecordedAction(Action):
    arguments: str


class RecordedObservation(Observation):
    pass


class History(list):
    """All that the detector asks of a conversation's state."""

    def active_branch(self, limit):
        return self[-limit:]


def prepare(messages):
    events, names = [], {}
    for step, message in enumerate(messages):
        text = message.get("content") or ""
        if message["role"] == "user":
            said = Message(role="user", content=[TextContent(text=text)])
            events.append((step, MessageEvent(source="user", llm_message=said)))
        elif message["role"] == "tool":
            id = message.get("tool_call_id") or ""
            events.append((step, observation(id, names.get(id, ""), text)))
        for call in message.get("tool_calls") or []:
            names[call["id"]] = call["function"]["name"]
            events.append((step, action(call["id"], **call["function"])))
    return events


def action(id, name, arguments):
    return ActionEvent(
        thought=[],
        action=RecordedAction(arguments=arguments),
        tool_name=name,
        tool_call_id=id,
        tool_call=MessageToolCall(id=id, name=name, arguments=arguments, origin="completion"),
        llm_response_id=id,
    )


def observation(id, name, text):
    if FAILURE.search(text[:OPENING_CHARS]):
        return AgentErrorEvent(error=text, tool_name=name, tool_call_id=id)
    seen = RecordedObservation.from_text(text)
    return ObservationEvent(observation=seen, action_id=id, tool_name=name, tool_call_id=id)


def find_step(events):
    history = History()
    detector = StuckDetector(history)
    for step, event in events:
        history.append(event)
        if detector.get_action_error_nudge() or detector.is_stuck():
            return step
    return None


logging.disable(logging.WARNING)
serve(prepare, find_step)
