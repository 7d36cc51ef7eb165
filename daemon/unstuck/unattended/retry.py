"""Decides whether, and how soon, a failed request is made again."""

import random
from collections.abc import Callable
from datetime import tzinfo

from msgspec.structs import replace

from unstuck_protocol import Classification, GaveUp, Retry, Settings
from unstuck_protocol.events import Stamp

from ..durations import spoken
from .error_waits import reset_at, retry_header
from .errors import QUOTA_WAIT_S, classify

_PERMANENT = {
    "auth": "The provider refused the credentials",
    "billing": "The account is out of credit",
    "model": "The model is not available",
    "overflow": "The request is too large for the model",
    "request": "The provider refused the request",
}


def diagnose(
    message: str, status: int | None, settings: Settings, now: float, zone: tzinfo | None = None
) -> Classification:
    """Like `classify`, but a reset given as a time of day becomes a wait."""
    found = classify(message, status, settings)
    if found.retry_after_s is None and found.error_class in ("transient", "quota"):
        # A rate limit's headers say when each of its windows ends, so only `Retry-After` is its wait.
        text = message if found.error_class == "quota" else retry_header(message)
        if reset := reset_at(text, now, zone):
            late = found.error_class == "transient" and reset - now >= QUOTA_WAIT_S
            return (
                Classification("quota", False, reset - now)
                if late
                else replace(found, retry_after_s=reset - now)
            )
    return found


def passes(failure: Classification, settings: Settings) -> bool:
    """Whether waiting is the cure."""
    quota_reopens = failure.error_class == "quota" and failure.retry_after_s is not None
    return failure.retry or (quota_reopens and settings.wait_for_quota)


def why_final(failure: Classification) -> str:
    """Why a failure that does not pass is final."""
    if failure.error_class in _PERMANENT:
        return f"{_PERMANENT[failure.error_class]}; trying again would not help."
    when = f"; it resets in {spoken(failure.retry_after_s)}" if failure.retry_after_s else ""
    return f"The usage quota is used up{when}."


class Retries:
    def __init__(self, stamp: Callable[[], Stamp]) -> None:
        self._stamp = stamp
        self._failures = self._doubtful = 0
        self._failing_since = 0.0
        self.due: float | None = None

    def clear(self) -> None:
        self._failures = self._doubtful = 0
        self.due = None

    def failed(self, failure: Classification, settings: Settings, now: float) -> Retry | GaveUp:
        if not self._failures:
            self._failing_since = now
        self._failures += 1
        self._doubtful = self._doubtful + 1 if failure.max_retries else 0
        attempt = self._failures
        delay = max(self._backoff(settings, now), failure.retry_after_s or 0.0)
        if failure.error_class == "quota":
            # Waiting for a quota does not use up the time allowed for transient errors.
            self._failing_since = now + delay
        if reason := self._reason_to_give_up(failure, settings, now + delay):
            self.clear()
            return GaveUp(*self._stamp(), failure.error_class, attempt, failure.retry_after_s, reason)
        self.due = now + delay
        return Retry(*self._stamp(), failure.error_class, attempt, round(delay, 3))

    def _backoff(self, settings: Settings, now: float) -> float:
        doubled = settings.retry_base_s * 2.0 ** min(self._failures - 1, 40)
        # Seeded, so that a replay gives the same delays. Jitter only shortens, so the cap holds.
        chance = random.Random(f"{self._stamp()!a} {self._failures} {now}").random()
        return max(min(doubled, settings.retry_cap_s) * (1 - settings.retry_jitter * chance), 0.01)

    def _reason_to_give_up(self, failure: Classification, settings: Settings, due: float) -> str | None:
        if not passes(failure, settings):
            return why_final(failure)
        if failure.max_retries and self._doubtful > failure.max_retries:
            return f"The provider still refused the request after {failure.max_retries} retries."
        if 0 < settings.retry_max_failures < self._failures:
            return f"The request still failed after {settings.retry_max_failures} retries."
        if 0 < settings.retry_for_s < due - self._failing_since:
            return f"The request did not succeed within {spoken(settings.retry_for_s)}."
        return None
