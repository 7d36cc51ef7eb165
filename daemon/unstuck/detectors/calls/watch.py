"""Feeds one epoch's calls and turns to the rules."""

from unstuck_protocol import Channel, Detection, Settings, ToolResult

from .alike_thinking import AlikeThinking
from .call import Call, Change, Role
from .call_cycle import CallCycle
from .compaction_loop import CompactionLoop
from .edit_undo import EditUndo
from .futile_edits import FutileEdits
from .idle_calls import IdleCalls
from .instruction import read_instruction
from .ledger import Ledger
from .long_wait import LongWait
from .no_progress import NoProgress
from .on_purpose import OnPurpose
from .paging_wrap import PagingWrap
from .reread import Reread
from .rule import Rule
from .same_error import SameError
from .search_spiral import SearchSpiral
from .seen import Seen
from .speech import Speech
from .trail import Trail

# The first to fire is reported, so strong evidence comes before weak, and the specific before the general.
_RULES = (
    CallCycle,
    IdleCalls,
    EditUndo,
    SameError,
    PagingWrap,
    NoProgress,
    CompactionLoop,
    AlikeThinking,
    FutileEdits,
    Reread,
    SearchSpiral,
    LongWait,
)
_SEE_WAITING = (IdleCalls, EditUndo, CompactionLoop, AlikeThinking, LongWait)
_LITERAL = (CallCycle, Reread, SearchSpiral)


class CallWatch:
    def __init__(self, settings: Settings) -> None:
        self.progressed = True
        self._settings = settings
        self._rules: list[Rule] = [
            rule(settings) for rule in _RULES if getattr(settings, f"detect_{rule.kind}")
        ]
        self._ledger = Ledger()
        self._on_purpose = OnPurpose()
        self._trail = Trail(settings.cycle_max_calls)
        self._since_compaction: Seen | None = None

        self._turn = 0
        self._turns_reported = False
        self._last_call: Call | None = None  # of this turn
        self._speech: dict[Channel, Speech] = {}
        self._spoken = Seen(2048)
        self._new_words = 0

    def instruction(self, text: str) -> None:
        """Note what repeating, waiting or checking the user asks for."""
        if not self._settings.literal_rules:
            self._ledger.instruction = read_instruction(text)

    def said(self, channel: Channel, block: str, step: int) -> None:
        if self._last_call is not None and not self._turns_reported:
            self._next_turn()
        if channel not in self._speech:
            self._speech[channel] = Speech(step)
            if channel == "text" and not self._settings.literal_rules:
                self._on_purpose.said(block)
        self._speech[channel].add(block)

    def call(self, report: ToolResult, step: int, excused: bool) -> Detection | None:
        decision = self._decision(step)
        call = self._last_call = self._ledger.enter(report, step, self._turn, decision)
        announced = self._on_purpose.covers(call.request.key, self._ledger.instruction.times)
        if announced and call.change is Change.NONE and not call.progressed:
            self.progressed = call.progressed = call.new_result = True
            return self._ask([rule for rule in self._rules if isinstance(rule, AlikeThinking)], call)
        if self._sees_more_than_we_do(call):
            call.progressed = call.new_result = True
        self.progressed = call.progressed
        if call.progressed and not call.reply.fruitless:
            for rule in self._rules:
                rule.in_vain = 0
        forgotten = self._since_compaction is not None and self._since_compaction.is_new(call.request.key)
        if excused and not call.progressed:
            return None
        if forgotten and call.change is Change.NONE and not call.progressed:  # once more is fair
            return self._ask([rule for rule in self._rules if isinstance(rule, CompactionLoop)], call)
        rules = self._rules
        if call.waiting and not call.new_result:
            if not self._settings.literal_rules:
                return self._ask([rule for rule in rules if isinstance(rule, _SEE_WAITING)], call)
            rules = [rule for rule in rules if isinstance(rule, _SEE_WAITING + _LITERAL)]
        self._trail.add(call)
        return self._ask(rules, call)

    def turn_end(self) -> Detection | None:
        self._turns_reported = True
        detection = None
        for rule in self._rules:
            if isinstance(rule, AlikeThinking):
                thinking = self._speech.get("thinking")
                detection = rule.turn_end(thinking, self._count_new_words("text") if thinking else 0)
        self._next_turn()
        return detection

    def compacted(self) -> Detection | None:
        self._since_compaction = Seen(1024)
        self._trail = Trail(self._settings.cycle_max_calls)
        detection = None
        for rule in self._rules:
            if isinstance(rule, CompactionLoop):
                detection = rule.compacted()
            else:
                rule.clear()
        return detection

    def forget(self) -> None:
        self._trail = Trail(self._settings.cycle_max_calls)
        for rule in self._rules:
            rule.clear()

    def _ask(self, rules: list[Rule], call: Call) -> Detection | None:
        found = [(rule, detection) for rule in rules if (detection := rule.see(call, self._trail))]
        if not found:
            return None
        rule, detection = found[0]
        if rule.evidence == "strong":  # even when in doubt, or the next rule would fire on the same calls
            self.forget()
        return detection

    def _next_turn(self) -> None:
        self._turn += 1
        self._last_call = None
        self._speech = {}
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

    def _sees_more_than_we_do(self, call: Call) -> bool:
        """A bare receipt may come with a picture. If the model has something new to say each time, it did."""
        request = call.request
        if not call.reply.receipt or self._settings.literal_rules or call.waiting or call.reply.ended:
            return False
        if request.role is not Role.MOVE and (request.shell or request.role is not Role.OTHER):
            return False
        self._new_words += self._count_new_words("text") + self._count_new_words("thinking")
        return self._new_words > 0

    def _count_new_words(self, channel: Channel) -> int:
        speech = self._speech.get(channel)
        return self._spoken.count_new(sorted(speech.words())) if speech else 0
