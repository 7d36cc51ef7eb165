"""One file a rule, in `stream/`, `calls/` and `runs/`. A file there is a rule without being listed."""

from importlib import import_module
from pkgutil import iter_modules

from msgspec.structs import asdict

from unstuck_protocol import Settings

from .rule import Rule

for _family in ("stream", "calls", "runs"):
    for _module in iter_modules(import_module(f"{__name__}.{_family}").__path__):
        import_module(f"{__name__}.{_family}.{_module.name}")

RULES = {rule.kind: rule for family in Rule.__subclasses__() for rule in family.ranked()}


def explain(kind: str) -> str:
    """What a rule finds at the default settings, in a sentence."""
    return RULES[kind].explanation(asdict(Settings()))
