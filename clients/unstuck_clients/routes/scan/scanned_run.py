"""What a scan says about one run. It is small, since it travels between processes."""

from dataclasses import dataclass, field

from unstuck.for_clients import Config

from ...formats.transcripts.run import Run
from .amounts import Amount, Meter
from .replay import PlacedDetection, replay
from .timeline import Timeline, draw


@dataclass(slots=True)
class ScannedRun:
    run: str | int | None
    steps: int
    findings: list[PlacedDetection]
    # One for each finding.
    after_onsets: list[Amount] = field(default_factory=list)
    after_cuts: Amount = field(default_factory=Amount)
    timeline: Timeline | None = None
    file: str = ""

    @property
    def looped(self) -> bool:
        return any(finding.cuts_in for finding in self.findings)

    @property
    def shown(self) -> list[tuple[PlacedDetection, Amount]]:
        """The findings that the settings do not ignore, each with what came after its onset."""
        pairs = zip(self.findings, self.after_onsets, strict=True)
        return [(finding, amount) for finding, amount in pairs if finding.action != "ignore"]


@dataclass(frozen=True, slots=True)
class Remark:
    """About a file. With `trouble`, something in it was not scanned."""

    file: str
    text: str
    trouble: bool


def scan_run(run: Run, config: Config, *, with_timeline: bool) -> ScannedRun:
    played = replay(run, config)
    scanned = ScannedRun(run.id, len(run.steps), played.findings)
    if played.findings:
        meter = Meter(run, played)
        scanned.after_onsets = [meter.after_onset(finding) for finding in played.findings]
        scanned.after_cuts = meter.after_cuts()
        if with_timeline and scanned.shown:
            scanned.timeline = draw(run, played, meter, config)
    return scanned
