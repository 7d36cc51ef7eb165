"""The limits that hold whatever the rules and the settings say."""

from unstuck.for_clients import spoken
from unstuck_protocol import Detection, Onset

from .plan import Plan


class Backstops:
    def __init__(self, plan: Plan, now: float) -> None:
        self._plan = plan
        self._time_is_up = now + plan.max_time_s
        self._too_quiet_at = now + plan.idle_timeout_s

    @property
    def deadline(self) -> float:
        return min(self._time_is_up, self._too_quiet_at)

    def heard(self, now: float) -> None:
        self._too_quiet_at = now + self._plan.idle_timeout_s

    def passed(self, now: float, steps: int, tokens: int) -> Detection | None:
        plan = self._plan
        if now >= self._time_is_up:
            return Detection("max_time", f"The limit of {spoken(plan.max_time_s)} is reached.", Onset(steps))
        if now >= self._too_quiet_at:
            reason = f"The command printed nothing for {spoken(plan.idle_timeout_s)}."
            return Detection("idle_timeout", reason, Onset(steps))
        return self.too_many(steps) or self.too_costly(tokens, steps)

    def too_costly(self, tokens: int, steps: int) -> Detection | None:
        if tokens <= self._plan.max_tokens:
            return None
        reason = f"The run used {tokens:,} tokens, more than the limit of {self._plan.max_tokens:,}."
        return Detection("max_tokens", reason, Onset(steps))

    def too_many(self, steps: int) -> Detection | None:
        if steps <= self._plan.max_steps:
            return None
        return Detection("max_steps", f"The run took more than {self._plan.max_steps} steps.", Onset(steps))

    def forbids_wait(self, now: float, until: float, steps: int, *, asked_for: bool) -> Detection | None:
        """A pause that the user asked for is not idleness."""
        plan, wait = self._plan, f"A wait of {spoken(until - now)} would pass the"
        if until >= self._time_is_up:
            reason = f"{wait} limit of {spoken(plan.max_time_s)} for the whole run."
            return Detection("max_time", reason, Onset(steps))
        if until - now > plan.idle_timeout_s and not asked_for:
            reason = f"{wait} idle limit of {spoken(plan.idle_timeout_s)}."
            return Detection("idle_timeout", reason, Onset(steps))
        return None
