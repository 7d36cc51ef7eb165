"""The summary of a scan."""

from collections import Counter
from dataclasses import dataclass, field

from .amounts import Amount
from .scanned_run import Remark, ScannedRun
from .scanner import Skipped

CLEAN, LOOPED, TROUBLE = 0, 1, 2


@dataclass
class Totals:
    runs: int = 0
    steps: int = 0
    looped: int = 0
    stopped: int = 0
    noticed: int = 0
    skipped: int = 0
    # The number of runs in which each rule cut in.
    rules: Counter[str] = field(default_factory=Counter)
    after_cuts: Amount = field(default_factory=Amount)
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
                self.stopped += any(finding.action == "stop" for finding in outcome.findings)
                self.noticed += bool(outcome.shown) and not outcome.looped
                self.rules.update({finding.detection.kind for finding in outcome.findings if finding.cuts_in})
                self.after_cuts += outcome.after_cuts

    @property
    def by_rule(self) -> list[tuple[str, int]]:
        return sorted(self.rules.items(), key=lambda rule: (-rule[1], rule[0]))

    @property
    def exit_code(self) -> int:
        if self.troubled_files or not self.runs:
            return TROUBLE
        return LOOPED if self.looped else CLEAN
