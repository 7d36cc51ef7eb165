"""The shape of a rule. `make generate` writes the settings and the manual's table from what rules declare."""

from enum import Flag, auto
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar, cast

from unstuck_protocol import Detection, Settings
from unstuck_protocol.events import Evidence

from .examples import Example
from .sensitivity import SENSITIVITIES

Number = TypeVar("Number", int, float)


class Feed(Flag):
    BLOCK = auto()  # every block of a channel
    CYCLE = auto()  # text that comes round exactly
    RETURN = auto()  # long passages that come back, with other text between them
    WINDOW = auto()  # every word, under `literal_rules`
    ECHO = auto()  # text that reuses its phrases, read on a budget
    CALL = auto()
    WAIT = auto()  # a call that waits, with no news
    RECALL = auto()  # the first repeat of a call after a compaction
    TURN = auto()
    RUN = auto()


class Threshold(Generic[Number]):
    """A setting of one rule, named by its attribute. The default is what `balanced` needs."""

    def __init__(self, default: Number, **bounds: float) -> None:
        self.default: Number = default
        self.bounds = bounds or {"ge": 2, "le": 20}

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, rule: "Rule", owner: type) -> Number:
        return cast(Number, getattr(rule.settings, self.name))


class Claim(NamedTuple):
    """From here on the repeating is of this rule's kind, whether or not there is enough of it."""

    step: int = 0
    offset: int = 0
    found: Detection | None = None  # weak evidence, which would otherwise give way to strong


Answer = Detection | Claim | None


class Rule:
    """A rule's docstring tells a user what it found, and names its thresholds in braces."""

    kind: ClassVar[str]
    inputs: ClassVar[Feed]
    rank: ClassVar[int]  # within a family; the more specific rule has the lower number
    evidence: ClassVar[Evidence] = "strong"
    advice: ClassVar[str | None] = None  # what the model should do instead, if not simply something else
    catches: ClassVar[Example]
    leaves: ClassVar[Example]

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sensitivity = SENSITIVITIES[settings.sensitivity]
        self.clear()

    def clear(self) -> None:
        """Drop the evidence."""

    @classmethod
    def ranked(cls, settings: Settings | None = None) -> list[type[Self]]:
        """This family's rules, less any that `settings` switch off."""
        rules = sorted(cls.__subclasses__(), key=lambda rule: rule.rank)
        return [rule for rule in rules if settings is None or getattr(settings, f"detect_{rule.kind}")]

    @classmethod
    def explanation(cls, values: dict[str, object]) -> str:
        return " ".join((cls.__doc__ or "").split()).format_map(values)
