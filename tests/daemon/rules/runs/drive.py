"""Plays runs through the public Guard."""

from unstuck import Guard
from unstuck_protocol import Detected


def run(outcome=None, *, said=None, calls=(), prompt="continue", **summary):
    """One run: `said` is streamed, `calls` are (name, args, result), and the rest goes into `run/end`."""

    def play(guard):
        events = guard.prompt(prompt)
        for name, args, result in calls:
            events += guard.tool_result(name, args, result)
        if said is not None:
            events += guard.delta("text", said) + guard.end_response()
        return events + guard.end_run(outcome, **summary)

    return play


def detected(runs, **settings):
    """(number of the run, event) for each detection."""
    guard = Guard(**settings)
    guard.prompt("Port the billing service to the new queue.")
    return [
        (number, event)
        for number, play in enumerate(runs, 1)
        for event in play(guard)
        if isinstance(event, Detected)
    ]


def verdicts(runs, **settings):
    return [(number, event.detection.kind) for number, event in detected(runs, **settings)]


def replies(*texts, **summary):
    return [run(text, **summary) for text in texts]


def edit(name):
    """A call whose result is new for each name."""
    return ("edit", {"path": f"{name}.py"}, f"wrote the {name} handler and its {name}_queue binding")


NAMES = ["orders", "refunds", "invoices", "coupons", "ledgers", "payouts", "taxes", "receipts"]
