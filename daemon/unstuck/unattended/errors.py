"""Sorts providers' errors into those that pass and those that do not. What is not known, passes."""

import re

from unstuck_protocol import Classification, ErrorClass, Settings

from ..evidence.words import errors as phrases
from ..settings.patterns import matches
from .error_waits import readable, stated_wait, without_retry_header

# A limit that reopens sooner than this is waited out like any other passing error.
QUOTA_WAIT_S = 3600
_BY_STATUS: dict[int | None, ErrorClass] = {
    401: "auth",
    402: "billing",
    403: "auth",
    405: "request",
    407: "auth",
    410: "model",
    413: "overflow",
    415: "request",
    451: "request",
}
# Gateways send these for passing trouble too, so with unknown wording they earn a few retries.
_DOUBTFUL = (400, 404, 422)
_DOUBTFUL_RETRIES = 3
# These say "not now" whatever the body says.
_UNAVAILABLE = (408, 503, 504, 529)
_OWN_RETRY = re.compile("retrying", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://[^\s\"')\\]+")
_JOINT = re.compile(r"[_-]|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|\\n")


def classify(message: str, status: int | None, settings: Settings) -> Classification:
    wait = stated_wait(message)
    error_class = _built_in_class(readable(message), status)
    if any(matches(pattern, message) for pattern in settings.transient_patterns):
        error_class = "transient"
    elif error_class in ("transient", None) and any(matches(p, message) for p in settings.permanent_patterns):
        error_class = "request"
    if error_class is None:
        return Classification("transient", True, wait or None, _DOUBTFUL_RETRIES)
    can_wait = error_class in ("transient", "quota")
    return Classification(error_class, error_class == "transient", wait if wait and can_wait else None)


def _built_in_class(message: str, status: int | None) -> ErrorClass | None:
    """None is a refusal of unknown cause. The words outrank the status, which gateways rewrite."""
    # Google's name for status 400 is no wording of a cause.
    text = _JOINT.sub(" ", _ADDRESS.sub(" ", message.replace("INVALID_ARGUMENT", "bad request"))).lower()
    if phrases.STOPPED_BY_US(text):
        return "request"
    if status is None or status < 400:
        stated = phrases.STATUS.search(text)
        status = int(stated[1]) if stated else None
    # A client announces its own retry whatever the error was, and a gateway adds its header to any.
    evidence = _OWN_RETRY.sub("", message)
    if status in _BY_STATUS or phrases.BILLING(text) or phrases.PLAN_EXCEEDED(text):
        evidence = without_retry_header(evidence)
    wait = stated_wait(evidence)
    return _limit_class(message, text, wait) or _fault_class(text, status, wait)


def _limit_class(message: str, text: str, wait: float | None) -> ErrorClass | None:
    """Which limit was hit: one that never reopens, one that reopens late, or one that reopens soon."""
    if phrases.NO_ALLOWANCE(text):
        return "billing"
    if phrases.OVERFLOW(text):
        return "overflow"
    short_window = phrases.SHORT_WINDOW(text)
    only_an_offer = phrases.USAGE_WINDOW(text) and phrases.OR_WAIT(text)
    if phrases.BILLING(text) and not (short_window or only_an_offer) and wait is None:
        return "billing"
    if wait is not None and wait >= QUOTA_WAIT_S:
        return "quota"
    plan_exceeded = phrases.PLAN_EXCEEDED(text)
    reopens_soon = short_window or wait is not None
    # Google states a wait of seconds even when the day's quota is gone.
    if phrases.LONG_WINDOW(text) and (plan_exceeded or not reopens_soon):
        return "quota"
    if reopens_soon:
        return None
    if phrases.USAGE_WINDOW(text):
        return "quota"
    return "billing" if plan_exceeded and not phrases.PLAN_MEANS_RATE(message.lower()) else None


def _fault_class(text: str, status: int | None, wait: float | None) -> ErrorClass | None:
    if status in _UNAVAILABLE or phrases.PASSING(text):
        return "transient"
    if status != 401 and (phrases.THROTTLED(text) or phrases.SHORT_WINDOW(text)):
        return "transient"
    if phrases.MODEL(text):
        return "model"
    if phrases.AUTH(text):
        return "auth"
    if status in (429, 502) or wait is not None or phrases.RETRYABLE(text):
        return "transient"
    return _refusal_class(text, status)


def _refusal_class(text: str, status: int | None) -> ErrorClass | None:
    if phrases.MODERATED(text):
        return "request"
    relayed = status in (400, 403) and phrases.NOT_THE_PROVIDER(text)
    status = None if relayed else status
    by_status = _BY_STATUS.get(status)
    # Some providers call every refusal an invalid request, so a telling status goes first.
    if by_status and by_status != "request":
        return by_status
    may_be_refused = by_status or status is None or status in _DOUBTFUL
    if phrases.NAMES_A_FIELD(text) and may_be_refused:
        return "request"
    if phrases.TOO_BIG(text) and may_be_refused:
        return "overflow"
    if by_status or phrases.REQUEST(text):
        return "request"
    return None if status in _DOUBTFUL or phrases.REFUSED(text) else "transient"
