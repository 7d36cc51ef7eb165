"""What a correction tells the model to do, where more than one rule says the same."""

from ..evidence.calls.call import Role, SeenCall
from ..evidence.calls.signs import Sign

READ_AFRESH = "Read the file again, and base your next edit on the exact text that is there now."
SLEEP = (
    "If you are waiting for something, sleep for 30 seconds or more between checks, "
    "or use a call that blocks until it is done."
)
USE_WHAT_YOU_HAVE = "You already have this information. Act on it, or look for something else."
FIND_THE_CAUSE = "Trying again will not change this. Read the error, and find its cause before the next try."


def advice_on(call: SeenCall) -> str | None:
    """Advice that follows from the call itself, whichever rule found the repeating."""
    if call.request.role is Role.WRITE and call.result.failed and not call.request.shell:
        return READ_AFRESH
    return SLEEP if call.signs & (Sign.POLLED | Sign.FAILED_MEANWHILE | Sign.UNDER_WAY) else None
