"""Where a host keeps its sessions."""

import os
from dataclasses import dataclass
from fnmatch import fnmatch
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
    # The host's whole folder, where that lies above `default`.
    top: str | None = None

    def folder(self) -> Path:
        for variable, below in self.variables.items():
            if value := os.environ.get(variable):
                return Path(value).expanduser() / below
        return Path("~", self.default).expanduser()

    def holds(self, path: Path) -> bool:
        """Also true of a copy, such as another person's home folder."""
        is_copy = f"/{self.top or self.default}/" in f"{path.as_posix()}/"
        return is_copy or path.is_relative_to(self.folder().absolute())

    def names_session(self, path: Path) -> bool:
        return any(fnmatch(path.as_posix(), f"*/{pattern.replace('**/', '')}") for pattern in self.sessions)


@cache
def stores() -> list[Store]:
    return [module.STORE for module in hosts.each("saved").values()]
