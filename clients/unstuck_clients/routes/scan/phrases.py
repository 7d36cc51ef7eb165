"""The words that the terminal and the page share."""

from unstuck_protocol import Action, Channel

from .amounts import Amount

ACTIONS: dict[Action, str] = {"correct": "correction", "stop": "stop", "notify": "notice"}
CHANNELS: dict[Channel, str] = {"thinking": "thinking", "text": "reply", "tool_args": "tool arguments"}


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def steps_and_text(amount: Amount) -> str:
    text = counted(amount.chars, "character")
    return f"{counted(amount.steps, 'step')} and {text}" if amount.steps else text


def tokens(amount: Amount) -> str:
    """Empty where the files record none."""
    if not (amount.tokens_read or amount.tokens_written):
        return ""
    return f"{counted(amount.tokens_read, 'token')} read and {amount.tokens_written:,} written"
