"""One tool call as the rules see it: hashes, counts and flags, and no text but the tool's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from .signs import Excuse, Sign


class Role(Enum):
    READ = auto()  # a file, or a page of something
    SEARCH = auto()
    LOOK = auto()  # any other call that changes nothing
    WRITE = auto()
    DELEGATE = auto()
    MOVE = auto()  # scrolls, clicks, steps or shows a picture: the same call may see something else each time
    IDLE = auto()
    OTHER = auto()


class Intent(NamedTuple):
    """What a call is for. It holds text, so it is never kept."""

    role: Role
    place: str = ""
    pattern: str = ""
    pauses: bool = False
    polls: bool = False
    awaits: bool = False
    hides_exit: bool = False
    only_notes: bool = False


class Pattern(NamedTuple):
    """A search pattern: its letter triples tell the topic, and a shorter `reach` matches more."""

    key: int
    triples: Sequence[int]
    reach: int


class CallSummary(NamedTuple):
    """A tool's name and arguments."""

    tool: str
    role: Role
    key: int  # leaves out what the model says about the call
    shape: int  # leaves out digits too
    family: int  # the tool, and the first two words of its command
    is_script: bool  # a command of several lines
    place: int
    has_place: bool
    place_name: int  # the last word of the place, as a person would name it; of a written file, its stem
    pattern: Pattern | None
    shell: bool
    pauses: bool
    polls: bool
    awaits: bool  # it blocks until a job or an agent is done
    hides_exit: bool  # its exit code is that of a filter, such as `| tail`, and not of the work
    only_notes: bool  # it writes only a plan, or what some program printed
    times: bool  # it measures how long something takes


class ResultSummary(NamedTuple):
    """A tool's result."""

    exact: int
    gist: int  # leaves out timings, ids and counters
    with_ids: int  # of a short good result, else 0: like `gist`, but it keeps ids that have no label
    form: int  # of a short fruitless result, else 0: leaves out numbers and words quoted from the arguments
    numbers: tuple[int, ...]  # the first few that `form` left out, modulo `NUMBER_MODULUS`
    size: int  # in bytes, less a host's wrapping
    timings: int  # the durations that it names
    countdown: int | None  # those in whole seconds or more, summed
    failed: bool
    guessed: bool  # neither the host nor an exit code says how the call went
    plain: bool  # the failure is a fact, or the very point of the message
    empty: bool  # it is blank, or says that there is nothing
    missing: bool  # it says that the thing asked for is not there, or fails silently, as a test does
    receipt: bool  # it only confirms the call
    alive: bool
    under_way: bool  # it only hints at being alive
    throttled: bool  # it says to come back later
    ended: bool
    listing: bool  # lines of a command's output, where what has ended may be one thing of many
    batch: bool  # it reports many items worked off, so the same call may find more

    @property
    def fruitless(self) -> bool:
        return self.failed or self.empty


NUMBER_MODULUS = 1000
KEPT_LINES = 32


class Change(Enum):
    """How a call's arguments relate to those of the calls just before."""

    NONE = auto()  # this very call was made before
    TWEAK = auto()  # a recent call with words added, dropped or reworded
    TARGET = auto()  # a recent call aimed at something new, as in a batch
    FRESH = auto()


@dataclass(slots=True)
class SeenCall:
    request: CallSummary
    result: ResultSummary
    step: int
    turn: int
    decision: float  # 1 if the model saw the last result first, 0 if it did not, a half if unknown
    change: Change
    new_result: bool
    progressed: bool = False
    moved: bool = False  # the same call got other bytes than the last time, be it only a clock
    new_target: bool = False  # it is aimed at something else than the calls before, as in a batch
    steps_on: bool = False  # one more action of a kind that brought news before, as in a bisection
    names_the_count: bool = False  # of the instruction, so it does that many by itself
    rebuffed: bool = False  # it failed, or is an edit that got the long answer of an earlier edit
    probes: bool = False  # it runs a file that the agent wrote, and does not say that all is well
    renumbered: bool = False  # but for a number in it, this call was made before, with this result
    only_numbers_moved: bool = False  # in a screenful that this call got before, or back to old values
    signs: Sign = Sign.NONE
    excuse: Excuse | None = None
    waiting: bool = False
    lines: Sequence[int] = ()  # the lowest `KEPT_LINES` checksums: a fair sample

    @property
    def identity(self) -> tuple[int, int]:
        return self.request.key, self.result.gist

    @property
    def lands(self) -> bool:
        """Is this a new edit that took effect?"""
        edits = self.request.role is Role.WRITE and not self.request.only_notes
        return edits and self.progressed and not self.rebuffed

    @property
    def acts(self) -> bool:
        return self.request.role in (Role.WRITE, Role.MOVE, Role.OTHER) and not self.request.polls

    @property
    def room(self) -> float:
        return self.excuse.room if self.excuse else 1

    def overlap(self, other: "SeenCall") -> float:
        """The share of the longer result's lines that both have."""
        if not self.lines or not other.lines:
            return float(self.identity == other.identity)
        # Each keeps only its lowest checksums, so they can be compared only as far as both reach.
        cut = min((it.lines[-1] for it in (self, other) if len(it.lines) == KEPT_LINES), default=1 << 32)
        mine, theirs = ({line for line in it.lines if line <= cut} for it in (self, other))
        return len(mine & theirs) / max(len(mine), len(theirs))
