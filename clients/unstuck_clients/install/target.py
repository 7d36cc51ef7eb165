"""Where a host keeps its settings, and what goes there."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from .. import hosts
from .hook_entries import HookEntries
from .loader import Loader
from .mod import Mod


@dataclass(frozen=True)
class Target:
    title: str
    program: str
    # The first of these variables that is set names the user's folder, with what follows it.
    variables: dict[str, str]
    user_folder: str
    project_folder: str
    file: str
    attachment: HookEntries | Loader
    # What the person must do next, if that is more than a restart.
    next_step: str = ""
    # The oldest version that the tests have passed with.
    oldest: str = ""
    mod: Mod | None = None

    def path(self, *, project: bool) -> Path:
        if project:
            return Path.cwd() / self.project_folder / self.file
        for variable, below in self.variables.items():
            if value := os.environ.get(variable):
                return Path(value).expanduser().absolute() / below / self.file
        return Path.home() / self.user_folder / self.file

    @property
    def is_present(self) -> bool:
        return shutil.which(self.program) is not None


def target_of(host: str) -> Target:
    target: Target = hosts.load(host, "install").TARGET
    return target
