"""The trajectories of SWE-agent and mini-swe-agent, whose commands may be written in the reply's text."""

import re

from ..streams.translator import Record, as_record, as_records, as_text
from .blocks import add_response, call_of, text_of
from .conversation import Call, Conversation
from .fields import first, identifier, tokens_of
from .messages import add_item, add_message, thinking_of
from .run import Run

_FENCE = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\r?\n")
_RETURN_CODE = re.compile(r"\s*<returncode>(-?\d+)</returncode>")


def is_mini(document: Record) -> bool:
    named = as_text(document.get("trajectory_format")).startswith("mini-swe-agent")
    answers = (as_text(message.get("content")) for message in as_records(document.get("messages"))[:8])
    return named or ("info" in document and any(map(_RETURN_CODE.match, answers)))


def read_mini(document: Record) -> Run:
    """Step n is message n."""
    conversation = Conversation()
    answered = awaited = False
    for message in as_records(document.get("messages")):
        conversation.begin_step()
        extra, text = as_record(message.get("extra")), text_of(first(message, "content", "output"))
        interruption = as_text(extra.get("interrupt_type"))
        if message.get("role") == "assistant" or message.get("object") == "response":
            answered, awaited = True, _add_mini_response(conversation, message, extra)
        elif not answered or interruption.startswith("User"):
            add_message(conversation, message)
        elif awaited and not interruption and message.get("role") != "exit":
            exited = _RETURN_CODE.match(text)
            code = extra.get("returncode", exited and exited[1])
            call_id = identifier(first(message, "tool_call_id", "call_id"))
            conversation.result(call_id, text, None if code is None else code not in (0, "0"))
            awaited = message.get("role") != "user"
        elif message.get("role") == "user":
            # The agent's complaint about a reply with no command, or several.
            conversation.prompt(text, "host")
    return Run(conversation.finish(), identifier(document.get("instance_id")) or None)


def _add_mini_response(conversation: Conversation, message: Record, extra: Record) -> bool:
    """Did it hold a command?"""
    response = as_record(extra.get("response")) or message
    conversation.begin_response()
    conversation.spent(tokens_of(response.get("usage")))
    if message.get("object") == "response":
        for item in as_records(message.get("output")):
            add_item(conversation, item)
        return True
    as_received = next(
        (as_record(choice.get("message")) for choice in as_records(response.get("choices"))), {}
    )
    conversation.say("thinking", thinking_of(message) or thinking_of(as_received))
    calls = [call_of(call) for call in as_records(message.get("tool_calls"))]
    text = text_of(message.get("content"))
    if not calls:
        text, command = _split_command(text)
        commands = [as_text(action.get("command")) for action in as_records(extra.get("actions"))] or [
            command
        ]
        calls = [_shell(command) for command in commands if command]
    conversation.say("text", text)
    for call in calls:
        conversation.call(call)
    return bool(calls)


def _split_command(text: str) -> tuple[str, str]:
    """The agent runs a reply's command only if there is exactly one."""
    before, *fenced = _FENCE.split(text)
    command, closed, after = fenced[0].partition("\n```") if len(fenced) == 1 else ("", "", "")
    return (before + after, command.strip()) if closed else (text, "")


def _shell(command: str) -> Call:
    return Call("", "bash", {"command": command})


def is_full(document: Record) -> bool:
    turns = as_records(document.get("trajectory")) or as_records(document.get("history"))
    return any("action" in turn for turn in turns)


def read_full(document: Record) -> Run:
    """Step n is message n of `history`. Without one, each turn of `trajectory` is two steps."""
    history = as_records(document.get("history"))
    turns = as_records(document.get("trajectory"))
    if not any("action" in message and not message.get("is_demo") for message in history):
        history = [message for turn in turns for message in (turn | {"role": "assistant"}, {"role": "tool"})]
    # The history's copy of an observation is wrapped in a template, and may be shortened.
    observations = iter(turns)
    conversation = Conversation()
    turn: Record | None = None
    for message in history:
        conversation.begin_step()
        if message.get("is_demo"):
            continue
        if message.get("role") == "assistant":
            turn = next(observations, {})
            turn = turn if turn.get("action") == message.get("action") else {}
            _add_full_response(conversation, message)
        elif turn is None:
            add_message(conversation, message)
        else:
            conversation.result("", text_of(turn.get("observation", message.get("content"))))
    return Run(conversation.finish())


def _add_full_response(conversation: Conversation, message: Record) -> None:
    conversation.begin_response()
    conversation.say("thinking", thinking_of(message))
    add_response(conversation, first(message, "thought", "content", "response"))
    calls = [call_of(call) for call in as_records(message.get("tool_calls"))]
    action = as_text(message.get("action")).strip()
    for call in calls or ([_shell(action)] if action else []):
        conversation.call(call)
