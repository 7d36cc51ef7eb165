"""unwedge's `Guard`, new at each prompt, with its model tier off. Any action but `continue` counts."""

from itertools import pairwise

from driving import serve
from unwedge.adapters.messages import SILENT_TOOLS, extract_goal, session_turns
from unwedge.guard import Guard
from unwedge.policy import Action


def prepare(messages):
    """One task for each user message: its goal, and its turns, each with its result's index."""
    starts = sorted({0, *(index for index, message in enumerate(messages) if message["role"] == "user")})
    tasks = []
    for start, end in pairwise([*starts, len(messages)]):
        part = messages[start:end]
        turns = session_turns(part, "tool_calls")
        steps = [start + index for index in turn_ends(part)]
        tasks.append((extract_goal(part), list(zip(steps, turns, strict=True))))
    return tasks


def turn_ends(part):
    results = {}
    for index, message in reversed(list(enumerate(part))):
        if message["role"] == "tool":
            results[message.get("tool_call_id")] = index
    for index, message in enumerate(part):
        for call in message.get("tool_calls") or []:
            if call["function"]["name"].lower() not in SILENT_TOOLS:
                yield max(index, results.get(call.get("id"), index))


def find_step(tasks):
    for goal, turns in tasks:
        guard = Guard(goal, provider=None)
        for step, turn in turns:
            if guard.on_turn(turn).decision.action is not Action.CONTINUE:
                return step
    return None


serve(prepare, find_step)
