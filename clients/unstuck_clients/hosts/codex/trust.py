"""Codex runs a hook only while its config.toml holds that hook's hash, which any change outdates."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from ...formats.fields import Record, as_record
from ...install.hook_command import program_in
from ...install.hook_entries import Diagnosis, objects_in
from ...install.target import Target

_DEFAULTS = {"timeout": 600, "async": False}
# An older Codex does not list this hook, so it cannot be trusted there.
_IN_NEWER_RELEASES = "PreModelRequest"


def obstacles(settings: Record, path: Path, codex: Target) -> Iterator[Diagnosis]:
    try:
        config = tomllib.loads(codex.path(project=False).with_name("config.toml").read_text("utf-8-sig"))
    except (OSError, ValueError):
        config = {}
    features, states = (
        as_record(config.get("features")),
        as_record(as_record(config.get("hooks")).get("state")),
    )
    if features.get("hooks", features.get("codex_hooks")) is False:
        yield Diagnosis("FIX", "Its config.toml switches hooks off under [features]. Remove that line.")
        return
    skipped = []
    for event, place, digest in _our_hooks(settings):
        state = as_record(states.get(f"{path}:{place}") or states.get(f"{path.resolve()}:{place}"))
        if state.get("trusted_hash") != digest or state.get("enabled") is False:
            skipped.append(event)
    if skipped == [_IN_NEWER_RELEASES]:
        cause = f"Codex skips the hook for {_IN_NEWER_RELEASES}, so calls that it rejects are seen late"
        yield Diagnosis("note", f"{cause}. Trust it in /hooks, or update Codex if it is not listed there.")
    elif skipped:
        cause = f"Codex skips the hooks for {', '.join(skipped)}, which are new, changed or switched off"
        yield Diagnosis("FIX", f"{cause}, until you trust them: type /hooks in Codex.")


def _our_hooks(settings: Record) -> Iterator[tuple[str, str, str]]:
    """Each one's event, its place in the file as Codex writes it, and its hash."""
    for event, groups in settings["hooks"].items():
        label = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        for group_index, group in objects_in(groups):
            for index, hook in objects_in(group.get("hooks")):
                if program_in(hook.get("command"), "codex"):
                    identity = {**group, "event_name": label, "hooks": [_DEFAULTS | hook]}
                    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
                    yield event, f"{label}:{group_index}:{index}", f"sha256:{digest}"
