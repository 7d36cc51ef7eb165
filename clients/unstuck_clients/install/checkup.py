"""What `unstuck doctor` looks at."""

import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from unstuck import InvalidInput
from unstuck.settings.files import load_config

from ..launch import own_command
from ..routes.hook.runtime import Fault
from .hook_entries import HookEntries
from .hosts import HOSTS
from .json_text import JsonText
from .loader import Loader
from .settings_file import SettingsFile, cause_of
from .trial import try_daemon, try_hook


class Finding(NamedTuple):
    level: Literal["ok", "note", "FIX"]
    text: str


def check_everything() -> Iterator[Finding]:
    installed = False
    for name, host in HOSTS.items():
        files = {file.path: file for file in (SettingsFile(host, project=it) for it in (False, True))}
        findings = [finding for file in files.values() for finding in _check_file(name, file)]
        yield from findings
        installed |= bool(findings)
        if findings and not shutil.which(host.program):
            yield Finding("note", f"{name}: `{host.program}` is not on this PATH.")
        elif not findings and shutil.which(host.program):
            yield Finding("note", f"{name} is not guarded: run `unstuck install {name}`.")
    if not installed:
        yield Finding(
            "FIX", f"unstuck is not installed in any host: run `unstuck install {'|'.join(HOSTS)}`."
        )
    config = load_config(Path.cwd())
    for warning in config.warnings:
        yield Finding("FIX", warning)
    if config.values.get("enabled") is False or config.values.get("watch_only"):
        yield Finding("note", "With `enabled = false` or `watch_only = true`, nothing is corrected here.")


def _check_file(name: str, file: SettingsFile) -> list[Finding]:
    """Nothing, if the file has no entry of ours."""
    attachment = HOSTS[name].attachment
    findings: list[Finding] = []
    reinstall = f"Run `unstuck install {name}{' --project' * file.project}`."
    remedy = "Repair the file."
    try:
        text = file.read()
        if isinstance(attachment, Loader):
            if not attachment.is_ours(text):
                return []
            remedy = reinstall
            _check_loader(attachment, text, file.project)
        else:
            if not attachment.commands(document := attachment.parse(text)):
                return []
            remedy = reinstall
            findings += _obstacles(name, file, document.data)
            _check_entries(attachment, document, file.project)
    except (InvalidInput, OSError) as error:
        findings.append(Finding("FIX", f"{cause_of(error)}. {remedy}"))
    except Fault as fault:
        findings.append(Finding("FIX", f"{fault}."))
    if all(level != "FIX" for level, _ in findings):
        findings.insert(0, Finding("ok", "a made-up loop was corrected, then stopped."))
    return [Finding(level, f"{name} ({file.path}): {text}") for level, text in findings]


def _check_entries(entries: HookEntries, document: JsonText, project: bool) -> None:
    if missing := entries.missing_events(document):
        raise InvalidInput(f"there is no hook for {', '.join(missing)}")
    own = entries.command(project=True)
    for command in sorted(entries.commands(document)):
        if project:
            _require_own(shlex.split(command), shlex.split(own))
        try_hook(entries.host, own if project else command)


def _check_loader(loader: Loader, text: str, project: bool) -> None:
    found = re.search(r'from (".*");\s.*daemon: (\[.*\])', text)
    try:
        adapter, command = json.loads(found[1] if found else ""), json.loads(found[2] if found else "")
    except ValueError:
        raise InvalidInput("it has been edited, and cannot be checked") from None
    if not Path(adapter).is_file():
        raise InvalidInput(f"it imports {adapter}, which is not there")
    if project:
        _require_own(command, own_command("serve"))
    try_daemon(own_command("serve") if project else list(map(str, command)))


def _require_own(command: list[Any], own: list[str]) -> None:
    """A project's file may be a stranger's, so what it names is never run."""
    if not command or command[1:] != own[1:] or not _same_python(Path(str(command[0])), Path(own[0])):
        raise InvalidInput("it names a program other than this copy of unstuck, so it was not run")


def _same_python(one: Path, other: Path) -> bool:
    return one.parent == other.parent and one.exists() and one.samefile(other)


def _obstacles(name: str, file: SettingsFile, settings: dict[str, Any]) -> Iterator[Finding]:
    """What keeps the host from running hooks that work."""
    if settings.get("disableAllHooks"):
        yield Finding("FIX", "`disableAllHooks` is set, so no hook runs. Remove it.")
    switches = settings.get("hooksConfig")
    if isinstance(switches, dict) and (
        switches.get("enabled") is False or "unstuck" in str(switches.get("disabled"))
    ):
        yield Finding(
            "FIX", "`hooksConfig` switches our hooks off. Type /hooks in Gemini CLI to enable them."
        )
    if name == "codex":
        yield from _codex_obstacles(file.path)


def _codex_obstacles(hooks_file: Path) -> Iterator[Finding]:
    try:
        config = tomllib.loads(
            HOSTS["codex"].path(project=False).with_name("config.toml").read_text("utf-8-sig")
        )
    except (OSError, ValueError):
        config = {}
    match config:
        case {"features": {"hooks": False} | {"codex_hooks": False}}:
            yield Finding("FIX", "Codex's config.toml switches hooks off under [features]. Remove that line.")
        case {"hooks": {"state": dict(trusted)}} if any(key.startswith(f"{hooks_file}:") for key in trusted):
            pass
        case _:
            yield Finding("note", "Codex skips these hooks until you trust them: type /hooks in Codex.")
