"""The person's commands, sent as a prompt or typed in a shell. Each covers a session and its subagents."""

import re

from ...printable import printable
from . import notices
from .connection import Connection
from .reports import Json

_AS_A_PROMPT = r"""(?i)[`"']?/?unstuck\s+(allow(?:\s+--save)?|on|off|reset|status)[`"']?\.?"""


def command_in(prompt: str) -> str | None:
    found = re.fullmatch(_AS_A_PROMPT, prompt.strip()) if "unstuck" in prompt[:200].lower() else None
    return " ".join(found[1].lower().split()) if found else None


def sessions_of(daemon: Connection) -> list[Json]:
    """The last active first."""
    return sorted(daemon.ask(("", ("sessions/list", {})))[0]["sessions"], key=lambda each: each["idle_s"])


def family_of(main: str, sessions: list[Json]) -> list[Json]:
    family = [each for each in sessions if f"{each['session']}/".startswith(f"{main}/")]
    return sorted(family, key=lambda each: each["session"] != main)


def obey(daemon: Connection, family: list[Json], command: str) -> list[str]:
    """Returns the lines of the answer."""
    if command.startswith("allow"):
        # The repeating that the person has in mind is the one that they were last shown.
        troubled = [each for each in family if each["detection"]] or family[:1]
        family = [min(troubled, key=lambda each: (each["state"] != "stopped", each["idle_s"]))]
    elif command == "status":
        family = family[:1]
    request = ("session/command", {"text": f"/unstuck {command}"})
    answer, *_ = daemon.ask(*((each["session"], request) for each in family))
    # These hosts keep a leading slash for commands of their own.
    lines = [printable(it) for it in re.sub(r"(?<!\S)/unstuck\b", "unstuck", answer["message"]).splitlines()]
    lifted = family[0]["state"] == "stopped" and answer["status"]["state"] != "stopped"
    return [*lines, notices.CARRY_ON] if lifted else lines
