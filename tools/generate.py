"""Writes what follows from the rules' declarations: their settings, and the manual's tables."""

import re
from math import inf
from pathlib import Path

from unstuck.rules import RULES
from unstuck.rules.excuses import EXCUSES, WAITS
from unstuck.rules.rule import Rule, Threshold
from unstuck_clients.install.target import target_of
from unstuck_protocol import Settings

ROOT = Path(__file__).parent.parent
_SETTINGS_HEAD = '''"""Written by `make generate` from the rules, whose files explain each setting."""

from typing import Annotated

from msgspec import Meta, Struct


class RuleSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
'''


def thresholds(rule: type[Rule]) -> list[Threshold]:
    return [value for value in vars(rule).values() if isinstance(value, Threshold)]


def setting_names() -> list[str]:
    return re.findall(r"^    (\w+):", settings_module(), re.M)


def settings_module() -> str:
    lines = []
    for kind, rule in RULES.items():
        lines.append(f"detect_{kind}: bool = True")
        for it in thresholds(rule):
            bounds = "Meta({})".format(", ".join(f"{key}={value}" for key, value in it.bounds.items()))
            lines.append(f"{it.name}: Annotated[{type(it.default).__name__}, {bounds}] = {it.default}")
    return _SETTINGS_HEAD + "".join(f"    {line}\n" for line in lines)


def excuses() -> str:
    rows = ["|excuse|room|can end in a stop|", "|---|---|---|"]
    for it in EXCUSES:
        room = "no limit" if it.room == inf else "see `busy_poll`" if it.sign in WAITS else f"{it.room} ×"
        rows.append(f"|{it.reason}|{room}|{'yes' if it.stops else 'no'}|")
    return "".join(f"{row}\n" for row in rows)


def table(family: str) -> str:
    if family == "excuses":
        return excuses()
    defaults = {it.name: it.default for rule in RULES.values() for it in thresholds(rule)}
    rows = ["|kind|finds|leaves alone|", "|---|---|---|"]
    for kind, rule in RULES.items():
        if rule.__module__.split(".")[-2] == family:
            finds = rule.explanation(_Named(defaults))
            evidence = "" if rule.evidence == "strong" else f" ({rule.evidence})"
            rows.append(f"|`{kind}`{evidence}|{finds}|{rule.leaves.title}|")
    return "".join(f"{row}\n" for row in rows)


class _Named(dict):
    """Spells a threshold as its default and its setting's name."""

    def __getitem__(self, name: str) -> str:
        return f"{self.get(name) or getattr(Settings(), name)} (`{name}`)"


def generated() -> dict[Path, str]:
    manual, surface = ROOT / "docs/rules.md", ROOT / "tests/public_surface.txt"
    tables = re.compile(r"(<!--(stream|calls|runs|excuses)-->\n).*?(?=<!--end-->)", re.S)
    on_record = surface.read_text().splitlines()
    added = [line for name in setting_names() if (line := f"setting {name}") not in on_record]
    return {
        ROOT / "protocol/unstuck_protocol/rule_settings.py": settings_module(),
        manual: tables.sub(lambda found: f"{found[1]}\n{table(found[2])}\n", manual.read_text()),
        # The marketplace's plugin falls back on the hooks that a project gets.
        ROOT / "clients/claude-code/hooks.json": target_of("claude-code").attachment.added("", project=True),
        surface: "".join(f"{line}\n" for line in on_record + added),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
