"""The one small file that makes Pi or opencode load our adapter.

Its first line is a stored format: every later release must recognise it.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from unstuck import InvalidInput

from ..launch import own_command

_MARK = "// Written by `unstuck install`"


@dataclass(frozen=True)
class Loader:
    host: str
    export: str

    @property
    def adapter(self) -> Path:
        package = Path(__file__).resolve().parents[1]
        # A wheel carries the adapters inside the package; a checkout has them beside it.
        folder = package / "adapters" if (package / "adapters").is_dir() else package.parent
        return folder / self.host / "index.ts"

    def is_ours(self, text: str) -> bool:
        return text.startswith(_MARK)

    def added(self, text: str, *, project: bool) -> str:
        if text.strip() and not self.is_ours(text):
            raise InvalidInput("unstuck did not write it; move it away first")
        loader = (
            f"{_MARK}, which overwrites any change. Remove it with `unstuck uninstall`.\n"
            f"import {{ createUnstuck }} from {json.dumps(self.adapter.as_posix())};\n"
            f"{self.export} createUnstuck({{ daemon: {json.dumps(own_command('serve'))} }});\n"
        )
        return loader.replace("\n", "\r\n") if "\r\n" in text else loader

    def removed(self, text: str) -> str | None:
        """None: the file goes."""
        return None if self.is_ours(text) else text
