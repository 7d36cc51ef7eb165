"""Reads a host's file, and replaces it in one step."""

import codecs
import os
import stat
from pathlib import Path

from unstuck import InvalidInput

from .target import Target

MAX_BYTES = 4 * 1024 * 1024


class SettingsFile:
    def __init__(self, host: Target, *, project: bool) -> None:
        self.path = host.path(project=project)
        # In the home folder, the project's file is the user's.
        self.project = project and self.path != host.path(project=False)
        # Dotfiles are often links: the file that is linked to changes, and the link stays.
        self._target = Path(os.path.realpath(self.path))
        self._encoding = "utf-8"

    def read(self) -> str:
        """A missing file reads as an empty one."""
        if self.project and not self._target.is_relative_to(Path.cwd().resolve()):
            raise InvalidInput("it links to a place outside the project")
        try:
            found = self._target.stat()
        except FileNotFoundError:
            return ""
        if not stat.S_ISREG(found.st_mode):
            raise InvalidInput("it is not a regular file")
        if found.st_size > MAX_BYTES:
            raise InvalidInput(f"it is larger than {MAX_BYTES >> 20} MiB")
        raw = self._target.read_bytes()
        self._encoding = "utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            return raw.decode(self._encoding)
        except UnicodeDecodeError:
            raise InvalidInput("it is not saved as UTF-8") from None

    def write(self, text: str | None) -> None:
        """None removes the file."""
        if text is None:
            self.path.unlink()
            return
        target = self._target
        target.parent.mkdir(parents=True, exist_ok=True)
        old = target.stat() if target.exists() else None
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
        # Settings may hold keys, so the draft is never easier to read than the file.
        draft.touch(0o600 if old else 0o666, exist_ok=False)
        try:
            with draft.open("wb") as file:
                file.write(text.encode(self._encoding))
                file.flush()
                os.fsync(file.fileno())
            if old:
                if hasattr(os, "geteuid") and os.geteuid() == 0:
                    os.chown(draft, old.st_uid, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def cause_of(error: OSError | InvalidInput) -> str:
    return (isinstance(error, OSError) and error.strerror) or str(error)
