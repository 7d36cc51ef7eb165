"""Edits and calls that an agent reads out of the reply's text, as Aider does.

Half of one, joined to another response, would be carried out with the loop in it.
"""

import re

from ...formats.content import text_of
from ...formats.fields import Record
from .history import History
from .think_tags import without_thoughts

_FENCE = "```"
_OPENING = re.compile(rf"^[ \t]*(?:({_FENCE})|<([\w-]{{1,40}})[ =>])", re.MULTILINE)
# A model's own form for a call, which reaches the agent as text where the server does not parse it.
_UNPARSED_CALLS = ("tool_call", "function")


def begins_action(reply: str, request: Record, history: History) -> bool:
    """Does the reply open a block of a form that the agent's instructions teach, for want of tools?"""
    taught = "" if request.get("tools") else _instructions(request, history)
    return any(
        tag in _UNPARSED_CALLS or (fence or f"</{tag}>") in taught
        for fence, tag in set(_OPENING.findall(without_thoughts(reply)))
        if tag != "thinking"
    )


def _instructions(request: Record, history: History) -> str:
    system = [each for each in history.messages if each.get("role") in ("system", "developer")]
    given = (request.get("system"), request.get("instructions"), *(each.get("content") for each in system))
    # For a model that takes no system message, they open the conversation.
    opening = history.messages[0].get("content") if len(history.messages) > 1 else None
    return "".join(text_of(each) for each in given if each) or text_of(opening)
