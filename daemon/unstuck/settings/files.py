"""Reads the settings files. This is the only module outside `server` that touches the disk."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..local_zone import LOCAL_ZONE
from ..refusal import InvalidInput
from .values import Config, check_settings

MAX_FILE_BYTES = 1024 * 1024
MAX_QUESTIONS_BYTES = 16 * 1024


def user_config_file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("unstuck", appauthor=False) / "config.toml"


def load_config(cwd: Path | None, flags: Mapping[str, Any] | None = None) -> Config:
    """The user's file, then the project's, then `flags`. A bad file is left out whole, with a warning."""
    config = _load(user_config_file(), confined=False) or Config()
    if cwd is not None:
        config = config.under(_load_project(cwd))
    return config.under(Config(flags or {}, zone=LOCAL_ZONE))


def _load_project(cwd: Path) -> Config:
    """The nearest settings at or above `cwd`, looking no higher than the repository's root."""
    try:
        cwd = cwd.resolve()
        for folder in (cwd, *cwd.parents):
            for path in (folder / "unstuck.toml", folder / "pyproject.toml"):
                if path.exists() and (config := _load(path, confined=True)):
                    return config
            if (folder / ".git").exists():
                break
    except (OSError, ValueError, RuntimeError) as error:
        return Config(warnings=(f"The project's settings were not read: {error}",))
    return Config()


def _load(path: Path, *, confined: bool) -> Config | None:
    """None for a `pyproject.toml` that has nothing for us."""
    warnings: list[str]
    try:
        text = _read(path, MAX_FILE_BYTES, confined)
        if path.name == "pyproject.toml":
            table = _tool_table(tomllib.loads(text)) if "unstuck" in text.lower() else None
            if table is None:
                return None
        else:
            # People paste the table over from pyproject.toml.
            document = tomllib.loads(text)
            table = (_tool_table(document) if len(document) == 1 else None) or document
        values, warnings = check_settings(table), []
    except FileNotFoundError:
        values, warnings = {}, []
    except (OSError, ValueError, RecursionError) as error:
        values, warnings = {}, [f"{path} was ignored: {_cause(error)}"]
    questions = path.with_name("reorient.md")
    try:
        return Config(values, _read(questions, MAX_QUESTIONS_BYTES, confined).strip(), tuple(warnings))
    except FileNotFoundError:
        return Config(values, None, tuple(warnings))
    except (OSError, ValueError) as error:
        return Config(values, None, (*warnings, f"{questions} was ignored: {_cause(error)}"))


def _tool_table(document: Mapping[str, Any]) -> dict[str, Any] | None:
    table: Any = document
    for name in ("tool", "unstuck"):
        table = next((value for key, value in table.items() if key.lower() == name), None)
        if not isinstance(table, dict):
            return None
    return dict(table)


def _read(path: Path, max_bytes: int, confined: bool) -> str:
    size = path.stat().st_size
    # A stranger's repository could link to a private file, whose text would then reach the model.
    if confined and not path.resolve().is_relative_to(path.parent):
        raise InvalidInput("it links to a file outside the project")
    if not path.is_file():
        raise InvalidInput("it is not a regular file")
    if size > max_bytes:
        raise InvalidInput(f"it is larger than {max_bytes // 1024} KiB")
    return path.read_text(encoding="utf-8-sig")


def _cause(error: Exception) -> str:
    return "it is not saved as UTF-8" if isinstance(error, UnicodeDecodeError) else str(error)
