"""A copy of an adapter, in a folder that the host loads beside our hooks.

The first line of its `programs.ts` is a stored format: every later release must recognise it.
"""

import contextlib
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from unstuck import InvalidInput

from ..adapter_files import adapters_folder
from .loader import HEADING, MARK, programs_for

_MANIFEST = ".claude-plugin/plugin.json"


@dataclass(frozen=True)
class Mod:
    adapter: str
    # Beside the host's settings file.
    folder: str
    # The first version of the host that has mods.
    since: str

    def files(self, *, project: bool) -> dict[str, str]:
        """A mod may import only from its own folder, so it is copied. It finds unstuck when it runs."""
        root = adapters_folder()
        sources = [*root.glob(f"{self.adapter}/*.ts"), *root.glob("typescript/*.ts")]
        sources += [root / self.adapter / "mod.json", root / _MANIFEST]
        files = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in sources}
        # The hooks are in the settings file, where they guard if this folder fails to load.
        manifest = json.loads(files[_MANIFEST]) | {"hooks": f"./{self.adapter}/mod.json"}
        programs = f"{HEADING}export const PROGRAMS = {json.dumps(programs_for(project=project))};\n"
        return files | {_MANIFEST: json.dumps(manifest, indent=2) + "\n", self._programs_file: programs}

    def is_in(self, place: Path) -> bool:
        try:
            return (place / self._programs_file).read_text("utf-8-sig", "replace").startswith(MARK)
        except OSError:
            return False

    def is_current(self, place: Path, *, project: bool) -> bool:
        try:
            files = self.files(project=project).items()
            return all((place / name).read_text("utf-8-sig", "replace") == text for name, text in files)
        except OSError:
            return False

    def check_place(self, place: Path, *, project: bool) -> None:
        if project and not place.resolve().is_relative_to(Path.cwd().resolve()):
            raise InvalidInput("it links to a place outside the project")
        if place.is_symlink() or (place.exists() and not self.is_in(place)):
            raise InvalidInput("unstuck did not write it; move it away first")

    def write(self, place: Path, *, project: bool) -> None:
        draft = place.with_name(f".{place.name}.{os.urandom(4).hex()}")
        try:
            for name, text in self.files(project=project).items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(text, "utf-8")
            if place.exists():
                shutil.rmtree(place)
            draft.rename(place)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def remove(self, place: Path) -> None:
        shutil.rmtree(place)
        with contextlib.suppress(OSError):  # it holds something else
            place.parent.rmdir()

    @property
    def _programs_file(self) -> str:
        return f"{self.adapter}/programs.ts"
