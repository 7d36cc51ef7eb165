"""Where a host keeps its sessions."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ... import hosts


@dataclass(frozen=True)
class Store:
    # Below the home folder, unless the first of `variables` that is set names it, with what follows it.
    default: str
    variables: dict[str, str]
    # Patterns below that folder.
    sessions: tuple[str, ...]
    # Names of what the host keeps among its sessions, and no model wrote.
    beside: tuple[str, ...] = ()

    def folder(self) -> Path:
        for variable, below in self.variables.items():
            if value := os.environ.get(variable):
                return Path(value).expanduser() / below
        return Path("~", self.default).expanduser()

    def holds(self, path: Path) -> bool:
        """Also true of a copy, such as another person's home folder."""
        return f"/{self.default}/" in f"{path.as_posix()}/" or path.is_relative_to(self.folder().absolute())


@cache
def stores() -> list[Store]:
    return [module.STORE for module in hosts.each("saved").values()]
