"""Epochs, controls, and the way from a detection to a correction or a stop."""

from collections.abc import Callable

from unstuck_protocol import Allowed, Deliberate, Enabled, Event, Notice, Reset, Settings, Stopped
from unstuck_protocol.events import PROTOCOL_VERSION, Action, Corrected, Detected, Detection, Disabled, Stamp
from unstuck_protocol.reports import Prompt, ToolResult
from unstuck_protocol.requests import Capabilities, PolicyDecide, State

from ..refusal import InvalidInput
from .allowances import Repeating
from .continuation import Continuations
from .messages import OwnMessages, allowed_notice, corrective_message, deliberate_notice
from .offer import MARKER, Offer
from .policy import Overrides, Trigger, action_after_stop, default_action, next_state
from .watchers import Watchers

MAX_PAUSES = 64


class LoopGuard:
    def __init__(
        self,
        session: str,
        settings: Settings,
        overrides: Overrides,
        on_response: Callable[[], None],
        on_stream_loop: Callable[[Detection], list[Event]],
    ) -> None:
        self._session = session
        self._settings = settings
        self._overrides = overrides
        self._continuations = Continuations(settings)
        self.watchers = Watchers(settings, on_response, on_stream_loop, self._take_answer)
        self.own_messages = OwnMessages()
        self.host = Capabilities()
        self.state: State = "watching"
        self.paused_by: set[str] = set()
        self.question: PolicyDecide | None = None
        self.epoch = self.total_corrections = self.total_stops = 0
        # What an answer caused. It may be heard in the middle of a delta, which a returned event would end.
        self._news: list[Event] = []
        self._last_shown: Repeating | None = None
        self._goes_on_after_stop = False
        self._clear_record()
        if not settings.enabled:
            self._move("off")

    def _clear_record(self) -> None:
        self.corrections = 0
        self.last_detection: Detection | None = None
        self._strikes = 0
        self._progress_since_strike = 0
        self._correction: Corrected | None = None
        self._offered: Repeating | None = None
        # The agent has answered an earlier guard's correction, about repeating that this one has yet to find.
        self._answered_ahead = False
        self.watchers.offer = None

    def stamp(self) -> Stamp:
        return self._session, self.epoch, PROTOCOL_VERSION

    def apply(self, settings: Settings) -> list[Event]:
        before, self._settings = self._settings, settings
        self._continuations.pattern = settings.continuation_pattern
        self.watchers.renew(settings)
        return self.switch(settings.enabled) if settings.enabled != before.enabled else []

    def switch(self, on: bool) -> list[Event]:
        if on != (self.state == "off"):
            return []
        self._move("on" if on else "off")
        self.shed_evidence()
        return [Enabled(*self.stamp()) if on else Disabled(*self.stamp())]

    def hold(self, source: str, held: bool) -> None:
        if not held:
            self.paused_by.discard(source)
        elif len(self.paused_by) < MAX_PAUSES or source in self.paused_by:
            self.paused_by.add(source)
        else:
            raise InvalidInput(f"a session can be paused by at most {MAX_PAUSES} sources")
        self._move("held" if self.paused_by else "released")

    def reset(self) -> list[Event]:
        self.epoch += 1
        self.question = None
        self._clear_record()
        self.shed_evidence()
        self.watchers.allowances.new_epoch()
        self._move("new-epoch")
        return [Reset(*self.stamp())]

    def allow(self, *, save: bool) -> list[Event]:
        """Leaves the last repeating that the person was shown alone. The last event is a notice."""
        if (repeating := self._last_shown) is None:
            return [Notice(*self.stamp(), "There is nothing to allow: no repeating has been found.")]
        self.watchers.allowances.allow(repeating)
        self.watchers.forget()
        self.watchers.intake.reopen()
        if self.last_detection is not None:
            corrections = self.corrections
            self._clear_record()
            self.corrections = corrections
        self._move("allowed")
        allowed = Allowed(*self.stamp(), repeating.detection, repeating.pattern, save)
        return [allowed, Notice(*self.stamp(), allowed_notice(repeating.detection))]

    def _take_answer(self) -> None:
        repeating, self._offered, self.watchers.offer = self._offered, None, None
        self._answered_ahead = repeating is None
        if repeating:
            self._strikes = max(self._strikes - (repeating.detection.evidence == "strong"), 0)
            self._correction = None
            self._make_room(repeating)

    def _make_room(self, repeating: Repeating) -> None:
        self.watchers.allowances.make_room(repeating)
        detection = repeating.detection
        self._news += [
            Deliberate(*self.stamp(), detection),
            Notice(*self.stamp(), deliberate_notice(detection)),
        ]

    def with_news(self, events: list[Event]) -> list[Event]:
        news, self._news = self._news, []
        return news + events

    def shed_evidence(self) -> None:
        self.watchers.renew(self._settings)

    def prompt(self, report: Prompt, *, own: bool, injected: bool) -> list[Event]:
        self.watchers.leave_response()
        stalled = self.watchers.runs.stalled
        continued = injected or self._continues(report)
        events: list[Event] = []
        if not continued:
            had_news = self.last_detection is not None
            reset = self.reset()
            events = reset if had_news else []
        if not own:
            self._continuations.note(report.text, new_epoch=not continued, stalled=stalled)
        self.watchers.prompt(report.text, continued=continued)
        is_unknown = own and self.state == "watching" and not self.own_messages.were_sent(report.text)
        if is_unknown and self.watchers.offer is None and MARKER.search(report.text):
            # A replay, or a daemon that was restarted, meets corrections that it did not make.
            self._offered, self.watchers.offer = None, Offer(report.text)
        if self.state == "stopped" and not self._goes_on_after_stop:
            self._goes_on_after_stop = True
            self.watchers.forget()
            self._listen()
        return events

    def _continues(self, report: Prompt) -> bool:
        if report.continuation is not None:
            return report.continuation
        test = self._overrides.is_continuation
        if test and (verdict := test(report.text)) is not None:
            return verdict
        by_person, runs = report.origin == "user", self.watchers.runs
        restates = self.watchers.exchange.prompted(report.text) and not by_person
        return restates or self._continuations.is_continuation(
            report.text,
            by_person=by_person,
            answered=runs.answered,
            rested_s=runs.rested_s if runs.settled else None,
        )

    def tool_result(self, report: ToolResult) -> Detection | None:
        detection = self.watchers.tool_result(report)
        if self.state == "watching" and self.watchers.progressed and not detection:
            self._progress_since_strike += 1
            if 0 < self._settings.forgive_after_steps <= self._progress_since_strike:
                self._strikes = 0
        return detection

    def decide(self, detection: Detection, *, streaming: bool) -> list[Event]:
        """Returns nothing and sets `question` when the host is to decide."""
        if self.state == "stopped":
            return self._act(detection, action_after_stop(self._settings, detection), streaming)
        repeating = self.watchers.allowances.latest
        if (
            self._answered_ahead
            and repeating
            and self._can_offer(repeating)
            and detection.evidence != "notice"
        ):
            self._answered_ahead = False
            self._make_room(repeating)
            return []
        action = default_action(self._settings, detection, self._strikes)
        if not self._settings.watch_only:
            if self._overrides.policy:
                action = self._overrides.policy(detection, self._strikes, streaming) or action
            elif self.host.policy_decide:
                self.question = PolicyDecide(self._session, detection, self._strikes, streaming, action)
                return []
        return self._act(detection, action, streaming)

    def answer(self, action: Action | None) -> list[Event]:
        question, self.question = self.question, None
        if question is None:
            return []
        return self._act(question.detection, action or question.default, question.streaming)

    def _act(self, detection: Detection, action: Action, streaming: bool) -> list[Event]:
        response = self.watchers.intake.response if detection.in_response else None
        detected = Detected(*self.stamp(), detection, action, response)
        repeating = self.watchers.allowances.latest
        assert repeating
        if action in ("ignore", "notify"):
            if action == "notify" and self.last_detection is None:
                self._last_shown = repeating
            return [detected]
        self.last_detection, self._last_shown = detection, repeating
        self.watchers.offer = None
        if streaming:
            self.watchers.leave_response()
            self.watchers.intake.cut()
        if action == "stop":
            self._goes_on_after_stop = False
            self.total_stops += 1
            self._move("stop")
            return [detected, Stopped(*self.stamp(), detection, streaming, response)]
        self.corrections += 1
        self.total_corrections += 1
        if detection.evidence == "strong":
            self._strikes += 1
            self._progress_since_strike = 0
            self.watchers.await_hearing()
        offers = self._can_offer(repeating)
        custom = self._overrides.message and self._overrides.message(detection)
        message = custom or corrective_message(self._settings, detection, offers=offers)
        if offers and MARKER.search(message):
            self._offered, self.watchers.offer = repeating, Offer(message)
        self.own_messages.add(message)
        self._correction = Corrected(*self.stamp(), detection, message, streaming, response)
        return [detected, self._correction]

    def _can_offer(self, repeating: Repeating) -> bool:
        in_thinking = repeating.detection.onset.channel == "thinking"
        return not in_thinking and self.watchers.allowances.may_answer(repeating)

    def take_back_correction(self, unreachable: bool) -> list[Event]:
        lost, self._correction, self.watchers.offer = self._correction, None, None
        if not unreachable:
            # Reports may have been lost with it, and what is left could read as a repeat.
            self.watchers.forget()
        if lost is None or self.state == "stopped":
            return []
        strong = lost.detection.evidence == "strong"
        self.corrections -= 1
        self.total_corrections -= 1
        self._strikes = max(self._strikes - strong, 0)
        return self._act(lost.detection, "stop" if strong else "notify", lost.abort) if unreachable else []

    def _move(self, trigger: Trigger) -> None:
        self.state = next_state(self.state, trigger, held=bool(self.paused_by))
        self._listen()
        if self.state != "watching" or trigger == "allowed":
            self.question = None

    def _listen(self) -> None:
        goes_on = self.state == "stopped" and self._goes_on_after_stop and not self.paused_by
        self.watchers.listen(self.state == "watching" or goes_on)
