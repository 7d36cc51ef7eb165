"""What the supervisor can do next: launch a command, or end with an outcome."""

from collections.abc import Sequence

from msgspec import Struct

from unstuck_protocol import Detection

FAILED, STOPPED = 1, 3


class Outcome(Struct, frozen=True):
    status: int
    stop: Detection | None = None
    signalled: bool = False
    # The stop was by our hooks, an extension or our proxy, which have recorded it.
    from_inside: bool = False

    @property
    def halted(self) -> bool:
        return self.signalled or self.stop is not None


class Launch(Struct, frozen=True):
    argv: Sequence[str]
    message: str | None = None
    resumed: bool = False
    corrects: Detection | None = None


def stopped_by(detection: Detection | None) -> Outcome | None:
    return Outcome(STOPPED, detection) if detection else None


def interrupted_by(signal: int) -> Outcome:
    return Outcome(128 + signal, signalled=True)
