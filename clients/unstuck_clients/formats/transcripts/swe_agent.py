"""The trajectories of SWE-agent and mini-swe-agent, whose commands may be written in the reply's text."""

import re

from ..apis.messages import add_item, add_message, thinking_of
from ..apis.parts import add_response, call_of
from ..builder import RequestedCall
from ..content import text_of
from ..fields import Record, as_record, as_records, as_text, first, identifier, tokens_of
from .run import Run
from .steps import StepBuilder

_FENCE = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\r?\n")
_RETURN_CODE = re.compile(r"\s*<returncode>(-?\d+)</returncode>")


def read_document(document: Record) -> Run | None:
    named = as_text(document.get("trajectory_format")).startswith("mini-swe-agent")
    answers = (as_text(message.get("content")) for message in as_records(document.get("messages"))[:8])
    if named or ("info" in document and any(map(_RETURN_CODE.match, answers))):
        return _read_mini(document)
    turns = as_records(document.get("trajectory")) or as_records(document.get("history"))
    return _read_full(document) if any("action" in turn for turn in turns) else None


def _read_mini(document: Record) -> Run:
    """Step n is message n."""
    builder = StepBuilder()
    answered = awaited = False
    for message in as_records(document.get("messages")):
        builder.begin_step()
        extra, text = as_record(message.get("extra")), text_of(first(message, "content", "output"))
        interruption = as_text(extra.get("interrupt_type"))
        if message.get("role") == "assistant" or message.get("object") == "response":
            answered, awaited = True, _add_mini_response(builder, message, extra)
        elif not answered or interruption.startswith("User"):
            add_message(builder, message)
        elif awaited and not interruption and message.get("role") != "exit":
            exited = _RETURN_CODE.match(text)
            code = extra.get("returncode", exited and exited[1])
            call_id = identifier(first(message, "tool_call_id", "call_id"))
            builder.result(call_id, text, None if code is None else code not in (0, "0"))
            awaited = message.get("role") != "user"
        elif message.get("role") == "user":
            # The agent's complaint about a reply with no command, or several.
            builder.prompt(text, "host")
    return builder.finish(identifier(document.get("instance_id")))


def _add_mini_response(builder: StepBuilder, message: Record, extra: Record) -> bool:
    """Did it hold a command?"""
    response = as_record(extra.get("response")) or message
    builder.begin_response()
    builder.spent(tokens_of(response.get("usage")))
    if message.get("object") == "response":
        for item in as_records(message.get("output")):
            add_item(builder, item)
        return True
    received = [as_record(choice.get("message")) for choice in as_records(response.get("choices"))]
    builder.say("thinking", next(filter(None, map(thinking_of, [message, *received[:1]])), ""))
    calls = [call_of(call) for call in as_records(message.get("tool_calls"))]
    text = text_of(message.get("content"))
    if not calls:
        text, command = _split_command(text)
        listed = [as_text(action.get("command")) for action in as_records(extra.get("actions"))]
        calls = [_shell(command) for command in listed or [command] if command]
    builder.say("text", text)
    for call in calls:
        builder.call(call)
    return bool(calls)


def _split_command(text: str) -> tuple[str, str]:
    """The agent runs a reply's command only if there is exactly one."""
    before, *fenced = _FENCE.split(text)
    command, closed, after = fenced[0].partition("\n```") if len(fenced) == 1 else ("", "", "")
    return (before + after, command.strip()) if closed else (text, "")


def _shell(command: str) -> RequestedCall:
    return RequestedCall("", "bash", {"command": command})


def _read_full(document: Record) -> Run:
    """Step n is message n of `history`. Without one, each turn of `trajectory` is two steps."""
    history = as_records(document.get("history"))
    turns = as_records(document.get("trajectory"))
    if not any("action" in message and not message.get("is_demo") for message in history):
        history = [message for turn in turns for message in (turn | {"role": "assistant"}, {"role": "tool"})]
    # The history's copy of an observation is wrapped in a template, and may be shortened.
    observations = iter(turns)
    builder = StepBuilder()
    turn: Record | None = None
    for message in history:
        builder.begin_step()
        if message.get("is_demo"):
            continue
        if message.get("role") == "assistant":
            turn = next(observations, {})
            turn = turn if turn.get("action") == message.get("action") else {}
            _add_full_response(builder, message)
        elif turn is None:
            add_message(builder, message)
        else:
            builder.result("", text_of(turn.get("observation", message.get("content"))))
    return builder.finish()


def _add_full_response(builder: StepBuilder, message: Record) -> None:
    builder.begin_response()
    builder.say("thinking", thinking_of(message))
    add_response(builder, first(message, "thought", "content", "response"))
    calls = [call_of(call) for call in as_records(message.get("tool_calls"))]
    action = as_text(message.get("action")).strip()
    for call in calls or ([_shell(action)] if action else []):
        builder.call(call)
