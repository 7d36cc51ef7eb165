"""Reads the settings files. Outside `server`, only this module and `saving` touch the disk."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from os.path import expanduser
from pathlib import Path
from typing import Any

from ..local_zone import LOCAL_ZONE
from ..refusal import InvalidInput
from .values import Config, NotifyCommand, check_settings, describe_unknown, is_setting, spelled

MAX_FILE_BYTES = 1024 * 1024
MAX_QUESTIONS_BYTES = 16 * 1024
_MAX_KEYS_NAMED = 8
# A project's file may be a stranger's, and these run a program.
_USERS_OWN = {"notify_command"}


def user_config_file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("unstuck", appauthor=False) / "config.toml"


def load_config(cwd: Path | None, flags: Mapping[str, Any] | None = None, *, labels: bool = True) -> Config:
    """The user's file, then the project's, then `flags`. A bad file is left out whole, with a warning."""
    user = _load(user_config_file(), confined=False) or Config()
    project = Config() if cwd is None else _load_project(cwd)
    # A project that allows a call of its own does not take away those that the user allows everywhere.
    patterns = (*user.values.get("may_repeat", ()), *project.values.get("may_repeat", ()))
    both = Config({"may_repeat": patterns} if patterns else {}, defaults={"labels": labels})
    own = Config(flags or {}, zone=LOCAL_ZONE, notify=_notify_command(user.values, flags or {}))
    config = user.under(project).under(both).under(own)
    # The command may hold a secret, and a session's settings can be shown to the model.
    return replace(config, values={key: it for key, it in config.values.items() if key not in _USERS_OWN})


def _notify_command(in_file: Mapping[str, Any], flags: Mapping[str, Any]) -> NotifyCommand | None:
    by_flag = "notify_command" in flags
    if not (argv := (flags if by_flag else in_file).get("notify_command")):
        return None
    folder = None if by_flag else str(user_config_file().parent)
    return NotifyCommand((expanduser(argv[0]), *argv[1:]), folder)  # noqa: PTH111


def project_file(cwd: Path) -> Path:
    """The file that holds the project's settings, or else the one that would."""
    if found := _nearest(cwd):
        return found[0]
    root = _folders(cwd)[-1]
    return (root if (root / ".git").exists() else cwd.resolve()) / "unstuck.toml"


def _load_project(cwd: Path) -> Config:
    try:
        found = _nearest(cwd)
    except (OSError, ValueError, RuntimeError) as error:
        return Config(warnings=(f"The project's settings were not read: {error}",))
    return found[1] if found else Config()


def _nearest(cwd: Path) -> tuple[Path, Config] | None:
    for folder in _folders(cwd):
        for path in (folder / "unstuck.toml", folder / "pyproject.toml"):
            if path.exists() and (config := _load(path, confined=True)):
                return path, config
    return None


def _folders(cwd: Path) -> list[Path]:
    """From `cwd` up, and no higher than the repository's root."""
    folders = [cwd.resolve()]
    while not (folders[-1] / ".git").exists() and folders[-1].parent != folders[-1]:
        folders.append(folders[-1].parent)
    return folders


def _load(path: Path, *, confined: bool) -> Config | None:
    """None for a `pyproject.toml` that has nothing for us."""
    warnings: list[str]
    try:
        text = read_text(path, MAX_FILE_BYTES, confined)
        if path.name == "pyproject.toml":
            table = _tool_table(tomllib.loads(text)) if "unstuck" in text.lower() else None
            if table is None:
                return None
        else:
            # People paste the table over from pyproject.toml.
            document = tomllib.loads(text)
            table = (_tool_table(document) if len(document) == 1 else None) or document
        values, warnings = _usable(table, path, confined)
    except FileNotFoundError:
        values, warnings = {}, []
    except (OSError, ValueError, RecursionError) as error:
        values, warnings = {}, [f"{path} was ignored: {cause_of(error)}"]
    questions = path.with_name("reorient.md")
    try:
        return Config(values, read_text(questions, MAX_QUESTIONS_BYTES, confined).strip(), tuple(warnings))
    except FileNotFoundError:
        return Config(values, None, tuple(warnings))
    except (OSError, ValueError) as error:
        return Config(values, None, (*warnings, f"{questions} was ignored: {cause_of(error)}"))


def _usable(table: Mapping[str, Any], path: Path, confined: bool) -> tuple[dict[str, Any], list[str]]:
    """A key may be from another version, which is no reason to drop the others."""
    refused = [key for key in table if confined and spelled(key) in _USERS_OWN]
    unknown = [key for key in table if not is_setting(key) and key not in refused]
    causes = [f"{spelled(key)} is taken only from your own config.toml" for key in refused[:1]]
    causes += map(describe_unknown, unknown[:_MAX_KEYS_NAMED])
    kept = {key: value for key, value in table.items() if is_setting(key) and key not in refused}
    return check_settings(kept), [f"A key in {path} was ignored: {cause}" for cause in causes]


def _tool_table(document: Mapping[str, Any]) -> dict[str, Any] | None:
    table: Any = document
    for name in ("tool", "unstuck"):
        table = next((value for key, value in table.items() if key.lower() == name), None)
        if not isinstance(table, dict):
            return None
    return dict(table)


def read_text(path: Path, max_bytes: int, confined: bool) -> str:
    size = path.stat().st_size
    # A stranger's repository could link to a private file, whose text would then reach the model.
    if confined and not path.resolve().is_relative_to(path.parent):
        raise InvalidInput("it links to a file outside the project")
    if not path.is_file():
        raise InvalidInput("it is not a regular file")
    if size > max_bytes:
        raise InvalidInput(f"it is larger than {max_bytes // 1024} KiB")
    return path.read_text(encoding="utf-8-sig")


def cause_of(error: Exception) -> str:
    return "it is not saved as UTF-8" if isinstance(error, UnicodeDecodeError) else str(error)
