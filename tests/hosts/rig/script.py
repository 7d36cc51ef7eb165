"""What a test tells the scripted model to say, in terms that fit every host."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Call:
    """A call to a tool by the host's own name for it."""

    name: str
    args: dict | str  # text for Codex's free-form tools, such as apply_patch
    namespace: str | None = None  # Codex groups some tools, such as its subagents'
    written: "Repeat | None" = None  # streamed in place of the arguments


@dataclass(frozen=True)
class Shell:
    """A call to whichever shell tool the host offers."""

    command: str


@dataclass(frozen=True)
class Repeat:
    """Thinking or text that is streamed again and again, until the host hangs up or the count is reached."""

    text: str
    times: int = 2000
    pause_s: float = 0.01
    in_pieces: bool = False  # Qwen Code drops a chunk that equals all that came before it
    start: str = ""  # said once, first


@dataclass(frozen=True)
class Reply:
    text: str | Repeat = ""
    thinking: str | Repeat = ""
    calls: Sequence[Call | Shell] = ()
    before: Callable[[], object] | None = None  # runs while the host waits for this reply


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


SHELL_TOOLS = {"bash": "command", "Bash": "command", "exec_command": "cmd", "run_shell_command": "command"}


def as_call(call, offered):
    if isinstance(call, Call):
        return call
    for name, parameter in SHELL_TOOLS.items():
        if name in offered:
            return Call(name, {parameter: call.command})
    raise LookupError(f"the host offers no known shell tool, only {offered}")
