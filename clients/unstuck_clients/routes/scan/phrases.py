"""The words that the terminal and the page share."""

from unstuck_protocol import Action

from .waste import Amount

ACTIONS: dict[Action, str] = {"correct": "correction", "stop": "stop", "notify": "notice"}


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def steps_and_text(amount: Amount) -> str:
    text = counted(amount.chars, "character")
    return f"{counted(amount.steps, 'step')} and {text}" if amount.steps else text


def repeated(waste: Amount) -> str:
    # Some rules fire on calls that differ and get nowhere, or on steps that another finding has counted.
    return f"{steps_and_text(waste)} repeated" if waste.steps or waste.chars else "no waste is counted"


def guarded(messages: int) -> str:
    return f"unstuck guarded this run, and sent the agent {counted(messages, 'message')}."


def guarded_runs(runs: int) -> str:
    return f"unstuck had stepped in during {counted(runs, 'run')}; `unstuck log` tells what came of it."


def tokens(amount: Amount) -> str:
    return f"{counted(amount.tokens_read, 'token')} read and {amount.tokens_written:,} written"
