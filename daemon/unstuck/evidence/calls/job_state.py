"""Whether a result, in lower case, says that something is alive or has ended."""

from ..words import results
from .call import CallSummary


def has_ended(request: CallSummary, text: bytes) -> bool:
    """A bare "done" answers a poll, but to any other call it is only a receipt."""
    asks = request.polls and not request.pauses
    if request.shell:  # that is the command's own end
        text = results.EXIT.sub(b"", text)
    return bool(
        results.ENDED.search(text)
        or results.ENDED_ABROAD.search(text)
        or (asks and results.BARE_END.fullmatch(text))
    )


def is_alive(request: CallSummary, edges: bytes, status: bytes, failed: bool, ended: bool) -> bool:
    if results.TAGGED_ALIVE.search(edges) or (request.awaits and results.TIMED_OUT.search(status)):
        return True
    if failed:  # "timed out waiting" and "expected pending" are no signs of life
        return results.ALIVE.search(results.ASSERTION.sub(b"", status)) is not None
    if results.ALIVE.search(status) or results.BUSY.search(status):
        return True
    return not ended and results.ALIVE_ABROAD.search(status) is not None


def is_throttled(status: bytes) -> bool:
    return results.THROTTLED.search(status) is not None
