"""`allow --save`: adds a pattern to the project's `may_repeat`, and leaves the rest of the file as it is."""

import shutil
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from unstuck_protocol import Allowed, Event, Notice, Replied

from .files import MAX_FILE_BYTES, cause_of, project_file, read_text
from .values import check_settings, spelled


def save_allowed(events: list[Event], cwd: Path) -> list[Event]:
    """Saves what the events ask to have saved, and adds the outcome to their words for the person."""
    for at, event in enumerate(events[:-1]):
        if isinstance(event, Allowed) and event.save and isinstance(told := events[at + 1], Notice | Replied):
            outcome = replace(told, message=f"{told.message} {_save(event, cwd)}")
            return [*events[: at + 1], outcome, *events[at + 2 :]]
    return events


def _save(allowed: Allowed, cwd: Path) -> str:
    if allowed.pattern is None:
        return "Nothing was saved: `may_repeat` takes only a call that can be named, with `labels` on."
    try:
        path = project_file(cwd)
        _add_pattern(path, allowed.pattern)
    except (OSError, ValueError, RuntimeError) as error:
        return f"It could not be saved: {cause_of(error)}"
    return f"`{allowed.pattern}` is now in `may_repeat`, in {path}."


def _add_pattern(path: Path, pattern: str) -> None:
    import tomlkit  # Few sessions need it.

    exists = path.exists() or path.is_symlink()
    document = tomlkit.parse(read_text(path, MAX_FILE_BYTES, confined=True) if exists else "")
    table: Any = document
    tool = document.get(_key(document, "tool"))
    if isinstance(tool, dict) and (path.name == "pyproject.toml" or len(document) == 1):
        table = tool.get(_key(tool, "unstuck"), document)
    key = _key(table, "may_repeat")
    if pattern in (check_settings({key: table[key].unwrap()})["may_repeat"] if key in table else ()):
        return
    table.setdefault(key, tomlkit.array())
    table[key].append(tomlkit.string(pattern, literal="'" not in pattern))
    check_settings({key: table[key].unwrap()})

    before, path = path.read_bytes() if exists else b"", path.resolve()
    # A full disk must not leave half of somebody's pyproject.toml.
    draft = path.with_name(f".{path.name}.unstuck")
    encoding = "utf-8-sig" if before.startswith(BOM_UTF8) else "utf-8"
    draft.unlink(missing_ok=True)
    try:
        with draft.open("x", encoding=encoding, newline="\r\n" if b"\r\n" in before else "\n") as file:
            file.write(tomlkit.dumps(document))
        if exists:
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _key(table: dict[str, Any], name: str) -> str:
    """As the file spells it."""
    return next((key for key in table if spelled(key) == name), name)
