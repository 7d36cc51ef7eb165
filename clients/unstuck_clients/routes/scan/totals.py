"""The summary of a scan."""

from collections import Counter
from dataclasses import dataclass, field

from .scanned_run import Remark, ScannedRun
from .scanner import Skipped
from .waste import Amount

CLEAN, LOOPED, TROUBLE = 0, 1, 2


@dataclass
class Totals:
    switched_off: bool = False
    runs: int = 0
    steps: int = 0
    # Runs with a loop, whatever the settings do about it; those that they correct or stop; and stop.
    looped: int = 0
    cut_in: int = 0
    stopped: int = 0
    # Runs that hold a message of unstuck's.
    guarded: int = 0
    # Some looping run was recorded with no guard, so its agent got no correction.
    unguarded: bool = False
    # Runs with anything to show; those with only a notice that is no loop; those whose waste has tokens.
    flagged: int = 0
    noticed: int = 0
    with_tokens: int = 0
    skipped: int = 0
    # The number of runs that each rule flagged.
    rules: Counter[str] = field(default_factory=Counter)
    waste: Amount = field(default_factory=Amount)
    files: set[str] = field(default_factory=set)
    troubled_files: set[str] = field(default_factory=set)

    def add(self, outcome: ScannedRun | Remark | Skipped) -> None:
        match outcome:
            case Skipped():
                self.skipped += 1
            case Remark(trouble=True):
                self.troubled_files.add(outcome.file)
            case ScannedRun():
                self.runs += 1
                self.steps += outcome.steps
                self.files.add(outcome.file)
                self.looped += outcome.looped
                self.cut_in += any(finding.cuts_in for finding in outcome.findings)
                self.guarded += bool(outcome.own_messages)
                self.unguarded |= outcome.looped and not outcome.own_messages
                self.stopped += any(finding.action == "stop" for finding in outcome.findings)
                self.flagged += bool(outcome.shown)
                self.noticed += bool(outcome.shown) and not outcome.looped
                self.with_tokens += outcome.waste.has_tokens
                self.rules.update({finding.detection.kind for finding, _ in outcome.shown})
                self.waste += outcome.waste

    @property
    def let_be(self) -> int:
        return self.looped - self.cut_in

    @property
    def by_rule(self) -> list[tuple[str, int]]:
        return sorted(self.rules.items(), key=lambda rule: (-rule[1], rule[0]))

    @property
    def exit_code(self) -> int:
        if self.troubled_files or not self.runs:
            return TROUBLE
        return LOOPED if self.cut_in else CLEAN
