"""The one small file that makes Pi or opencode load our adapter.

Its first line is a stored format: every later release must recognise it.
"""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from unstuck import InvalidInput

from ..launch import own_command

MARK = "// Written by `unstuck install`"
HEADING = f"{MARK}, which overwrites any change. Remove it with `unstuck uninstall`.\n"
_ON_THE_PATH = ["unstuck"]
# It asks unstuck where the adapter is, so it outlives a new Python, and the host starts without unstuck.
_OPENING = """\
import { spawnSync } from "node:child_process";

const programs = PROGRAMS;

async function load() {
  for (const [program, ...args] of programs) {
    const found = spawnSync(program, [...args, "adapter", HOST], { encoding: "utf8", timeout: 20000 });
    if (found.status !== 0) continue;
    const { createUnstuck } = await import(JSON.parse(found.stdout.trim().split("\\n").at(-1)));
    return createUnstuck({ daemon: [program, ...args, "serve"] });
  }
  throw new Error("it was moved or removed");
}

function warnOnce(error, warn) {
  if (globalThis.unstuckIsMissing) return;
  globalThis.unstuckIsMissing = true;
  const remedy = `Run \\`unstuck install ${HOST}\\`, or delete this agent's unstuck.ts.`;
  warn(`unstuck cannot be loaded (${error.message}), so the agent is not guarded. ${remedy}`);
}
"""


def programs_for(*, project: bool) -> list[list[str]]:
    """The ways to start unstuck, in order. A project's file names no path, so that a team can commit it."""
    return [_ON_THE_PATH] if project else [own_command(), _ON_THE_PATH]


@dataclass(frozen=True)
class Loader:
    host: str
    # What the host imports. It calls `load`, and `warnOnce` if that fails.
    export: str

    def is_ours(self, text: str) -> bool:
        return text.startswith(MARK)

    def added(self, text: str, *, project: bool) -> str:
        if text.strip() and not self.is_ours(text):
            raise InvalidInput("unstuck did not write it; move it away first")
        programs = json.dumps(programs_for(project=project))
        opening = _OPENING.replace("${HOST}", self.host).replace("HOST", json.dumps(self.host))
        loader = f"{HEADING}{opening.replace('PROGRAMS', programs)}\n{self.export}"
        return loader.replace("\n", "\r\n") if "\r\n" in text else loader

    def removed(self, text: str) -> str | None:
        """None: the file goes."""
        return None if self.is_ours(text) else text

    def imports_directly(self, text: str) -> bool:
        """As the first release's did, which keeps the host from starting once unstuck is gone."""
        return "import { createUnstuck }" in text

    def daemon(self, text: str, *, project: bool) -> list[str]:
        """The command that this loader would start. What a project's file names may be a stranger's."""
        try:
            programs = self._programs(text)
        except (ValueError, TypeError):
            raise InvalidInput("it has been edited, and cannot be checked") from None
        if project and any(it not in (_ON_THE_PATH, own_command()) for it in programs):
            raise InvalidInput("it names a program other than this copy of unstuck, so it was not run")
        for program in programs:
            if shutil.which(program[0]):
                return [*program, "serve"]
        raise InvalidInput(f"{' and '.join(it[0] for it in programs)} cannot be run")

    def _programs(self, text: str) -> list[list[str]]:
        if direct := re.search(r'from (".*");\s.*daemon: (\[.*\])', text):
            if not Path(adapter := json.loads(direct[1])).is_file():
                raise InvalidInput(f"it imports {adapter}, which is not there")
            programs = [json.loads(direct[2])[:-1]]
        else:
            found = re.search(r"const programs = (.*);", text)
            programs = json.loads(found[1] if found else "")
        return [[str(program), *map(str, arguments)] for program, *arguments in programs]
