"""Feeds one epoch's calls and turns to the rules."""

from collections.abc import Iterable

from msgspec.structs import replace

from unstuck_protocol import Channel, Detection, Settings, ToolResult

from ..evidence.calls.call import Change, Role, SeenCall
from ..evidence.calls.instruction import Instruction
from ..evidence.calls.novelty import Novelty
from ..evidence.calls.on_purpose import OnPurpose
from ..evidence.calls.recent import RecentCalls
from ..evidence.calls.signs import Sign
from ..evidence.calls.turn_words import TurnWords
from ..evidence.seen import Seen
from .advice import advice_on
from .arbiter import arbitrate
from .calls import CallRule
from .excuses import EXCUSES, WAITS
from .rule import Answer, Feed


class CallWatch:
    def __init__(self, settings: Settings) -> None:
        self.progressed = True
        self._settings = settings
        self._rules = [rule(settings) for rule in CallRule.ranked(settings)]
        self._by_input: dict[Feed, list[CallRule]] = {}
        self._excuses = () if settings.literal_rules else EXCUSES
        self._novelty = Novelty()
        self._on_purpose = OnPurpose()
        self._recent = RecentCalls(settings.cycle_max_calls)
        self._since_compaction: Seen | None = None

        self._turn = 0
        self._turns_reported = False
        self._last_call: SeenCall | None = None  # of this turn
        self._said: dict[Channel, TurnWords] = {}
        self._spoken = Seen(2048)
        self._new_words = 0

    def instruction(self, asked: Instruction) -> None:
        """Note what repeating, waiting or checking the user asks for."""
        self._novelty.instruction = asked

    @property
    def latest(self) -> SeenCall:
        assert self._last_call
        return self._last_call

    def said(self, channel: Channel, block: str, step: int) -> None:
        if self._last_call is not None and not self._turns_reported:
            self._next_turn()
        if channel not in self._said:
            self._said[channel] = TurnWords(step)
            if channel == "text":
                self._on_purpose.said(block)
        self._said[channel].add(block)

    def call(self, report: ToolResult, step: int, excused: bool) -> Detection | None:
        decision = self._decision(step)
        call = self._last_call = self._novelty.enter(report, step, self._turn, decision)
        self._excuse(call)
        self.progressed = call.progressed or self._is_trusted(call)
        if call.progressed and not call.result.fruitless:
            for rule in self._rules:
                rule.warned = False
        forgotten = self._since_compaction is not None and self._since_compaction.is_new(call.request.key)
        if excused and not call.progressed:
            return None
        if forgotten and call.change is Change.NONE and not call.progressed:  # once more is fair
            return self._show(call, Feed.RECALL)
        if call.waiting and not call.new_result:
            return self._show(call, Feed.WAIT)
        self._recent.add(call)
        return self._show(call, Feed.CALL)

    def rested(self) -> None:
        self._novelty.waiting.rested()

    def turn_end(self) -> Detection | None:
        self._turns_reported = True
        thinking = self._said.get("thinking")
        new_words = self._count_new_words("text") if thinking else 0
        self._next_turn()
        return self._settle([(it, it.see_turn(thinking, new_words)) for it in self._taking(Feed.TURN)])

    def compacted(self) -> Detection | None:
        self._since_compaction = Seen(1024)
        self._recent = RecentCalls(self._settings.cycle_max_calls)
        return self._settle([(rule, rule.see_compaction()) for rule in self._rules])

    def forget(self) -> None:
        self._recent = RecentCalls(self._settings.cycle_max_calls)
        for rule in self._rules:
            rule.clear()

    def _taking(self, inputs: Feed) -> list[CallRule]:
        if inputs not in self._by_input:
            self._by_input[inputs] = [rule for rule in self._rules if rule.inputs & inputs]
        return self._by_input[inputs]

    def _show(self, call: SeenCall, inputs: Feed) -> Detection | None:
        recent = self._recent
        answers = [(rule, answer) for rule in self._taking(inputs) if (answer := rule.see(call, recent))]
        found = self._settle(answers) if answers else None
        return found and replace(found, advice=advice_on(call) or found.advice)

    def _settle(self, answers: Iterable[tuple[CallRule, Answer]]) -> Detection | None:
        if not (chosen := arbitrate(answers)):
            return None
        rule, detection = chosen
        rule.reported(detection)
        if rule.evidence == "strong":  # even when in doubt, or the next rule would fire on the same calls
            self.forget()
        return detection

    def _next_turn(self) -> None:
        self._turn += 1
        self._last_call = None
        self._said = {}
        self._on_purpose.next_turn()
        self._new_words = 0

    def _decision(self, step: int) -> float:
        """Where the host marks no turns, each call is one, and may have been made beside the last."""
        last = self._last_call
        if last is None:
            return 1.0
        if self._turns_reported:
            return 0.0
        self._next_turn()
        return 1.0 if step > last.step + 1 else 0.5

    def _excuse(self, call: SeenCall) -> None:
        times = 0 if call.names_the_count else self._novelty.instruction.times
        if self._on_purpose.covers(call.request.key, times):
            call.signs |= Sign.ASKED_FOR
        if self._sees_more_than_we_do(call):
            call.signs |= Sign.UNSEEN
        if call.signs:
            call.excuse = next((it for it in self._excuses if it.sign in call.signs), None)
            call.waiting = call.excuse is not None and call.excuse.sign in WAITS

    def _is_trusted(self, call: SeenCall) -> bool:
        """A repeat that was asked for, or that shows the model something, makes its run a productive one."""
        trusted = call.excuse is not None and call.excuse.sign in Sign.ASKED_FOR | Sign.UNSEEN
        return trusted and not any(rule.warned for rule in self._rules)

    def _sees_more_than_we_do(self, call: SeenCall) -> bool:
        """A bare receipt may come with a picture. If the model has something new to say each time, it did."""
        request = call.request
        if not call.result.receipt or call.signs & WAITS or call.result.ended:
            return False
        if request.role is not Role.MOVE and (request.shell or request.role is not Role.OTHER):
            return False
        self._new_words += self._count_new_words("text") + self._count_new_words("thinking")
        return self._new_words > 0

    def _count_new_words(self, channel: Channel) -> int:
        said = self._said.get(channel)
        return self._spoken.count_new(sorted(said.words())) if said else 0
