"""What `unstuck doctor` looks at."""

import sys
from collections.abc import Iterator
from pathlib import Path

from unstuck import InvalidInput
from unstuck.for_clients import load_config

from .. import hosts
from ..launch import own_command
from ..routes.hook.runtime import Fault
from .hook_entries import Diagnosis, HookEntries
from .json_text import JsonText
from .loader import Loader
from .settings_file import SettingsFile, cause_of
from .target import Target, target_of
from .trial import is_older, try_daemon, try_hook, version_of


def check_everything() -> Iterator[Diagnosis]:
    installed = False
    for name in hosts.names("install"):
        host = target_of(name)
        files = {file.path: file for file in (SettingsFile(host, project=it) for it in (False, True))}
        found = [it for file in files.values() for it in _check_file(name, file)]
        yield from found
        installed |= bool(found)
        if found:
            yield from _check_version(name, host)
        elif host.is_present:
            yield Diagnosis("note", f"{name} is not guarded: run `unstuck install {name}`.")
    if not installed:
        yield Diagnosis("FIX", "unstuck is not installed in any host: run `unstuck install`.")
    config = load_config(Path.cwd())
    for warning in config.warnings:
        yield Diagnosis("FIX", warning)
    if config.values.get("enabled") is False or config.values.get("watch_only"):
        yield Diagnosis("note", "With `enabled = false` or `watch_only = true`, nothing is corrected here.")


def _check_file(name: str, file: SettingsFile) -> list[Diagnosis]:
    """Nothing, if the file has no entry of ours."""
    attachment = target_of(name).attachment
    found: list[Diagnosis] = []
    reinstall = f"Run `unstuck install {name}{' --project' * file.project}`."
    remedy = "Repair the file."
    try:
        text = file.read()
        if isinstance(attachment, Loader):
            if not attachment.is_ours(text):
                return []
            remedy = reinstall
            try_daemon(attachment.daemon(text, project=file.project))
            if attachment.imports_directly(text):
                found.append(
                    Diagnosis("note", f"the host would not start if unstuck were moved. {reinstall}")
                )
        else:
            if not attachment.programs(document := attachment.parse(text)):
                return []
            remedy = reinstall
            found += attachment.obstacles(document.data, file.path)
            found += _check_entries(attachment, document, file.project)
            found += _check_mod(target_of(name), file, reinstall)
    except (InvalidInput, OSError) as error:
        found.append(Diagnosis("FIX", f"{cause_of(error)}. {remedy}"))
    except Fault as fault:
        found.append(Diagnosis("FIX", f"{fault}."))
    if all(level != "FIX" for level, _ in found):
        found.insert(0, Diagnosis("ok", "a made-up loop was corrected, then stopped."))
    return [Diagnosis(level, f"{name} ({file.path}): {text}") for level, text in found]


def _check_entries(entries: HookEntries, document: JsonText, project: bool) -> Iterator[Diagnosis]:
    missing = entries.missing_events(document)
    if needed := [event for event in missing if event not in entries.added_later]:
        raise InvalidInput(f"there is no hook for {', '.join(needed)}")
    for program in sorted(entries.programs(document)):
        if project and program[0] != "unstuck":
            # What a project's file names may be a stranger's, so it is never run.
            program = tuple(own_command("hook", entries.host)) if _is_own_python(program[0]) else ()
        if not program:
            raise InvalidInput("it names a program other than this copy of unstuck, so it was not run")
        try_hook(entries.host, list(program))
    if missing:
        yield Diagnosis("note", f"Install again to add the hooks for {', '.join(missing)}.")


def _check_mod(host: Target, file: SettingsFile, reinstall: str) -> Iterator[Diagnosis]:
    if not (mod := host.mod):
        return
    place = file.path.parent / mod.folder
    if not mod.is_in(place):
        remedy = f"With {host.title} {mod.since} or later: {reinstall}"
        yield Diagnosis("note", f"there is no mod, so a looping response is not cut. {remedy}")
    elif not mod.is_current(place, project=file.project):
        yield Diagnosis("note", f"the mod is from another copy of unstuck. {reinstall}")


def _is_own_python(program: str) -> bool:
    one, own = Path(program), Path(sys.executable)
    return one.parent == own.parent and one.exists() and one.samefile(own)


def _check_version(name: str, host: Target) -> Iterator[Diagnosis]:
    if not host.is_present:
        yield Diagnosis("note", f"{name}: `{host.program}` is not on this PATH.")
    elif host.oldest and (found := version_of(host.program)) and is_older(found, host.oldest):
        yield Diagnosis(
            "FIX", f"{name}: unstuck needs {host.oldest} or later, and this is {found}. Update it."
        )
