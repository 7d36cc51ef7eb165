"""The golden files are what released hosts send and expect. Add to them; never change what they hold."""

import json
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from tests.support import ROOT
from unstuck_protocol import Event
from unstuck_protocol.schema import RESULTS, schema

GOLDEN = Path(__file__).with_name("golden")
METHODS = {kind.method.replace("/", "-"): kind for kind in RESULTS}
EVENTS = {f"event-{kind.__struct_config__.tag}": kind for kind in get_args(Event)}


def round_trip(value, kind):
    return without_additions(json.loads(msgspec.json.encode(msgspec.convert(value, kind))), value)


def without_additions(now, released):
    """A field that was added since the release may come as null or 0."""
    if isinstance(now, list):
        return [without_additions(*pair) for pair in zip(now, released, strict=True)]
    if not isinstance(now, dict):
        return now
    kept = [key for key in now if key in released or now[key]]
    return {key: without_additions(now[key], released.get(key, now[key])) for key in kept}


def test_every_message_has_a_golden_file():
    assert {path.stem for path in GOLDEN.iterdir()} == METHODS.keys() | EVENTS.keys()


@pytest.mark.parametrize("name", METHODS)
def test_method(name):
    golden = json.loads((GOLDEN / f"{name}.json").read_text())
    assert round_trip({**golden["params"], "from_the_future": 1}, METHODS[name]) == golden["params"]
    assert round_trip(golden["result"], RESULTS[METHODS[name]]) == golden["result"]


@pytest.mark.parametrize("name", EVENTS)
def test_event(name):
    golden = json.loads((GOLDEN / f"{name}.json").read_text())
    assert round_trip(golden, Event) == golden


@pytest.mark.parametrize("kind", RESULTS)
def test_an_optional_field_may_be_null(kind):
    golden = json.loads((GOLDEN / f"{kind.method.replace('/', '-')}.json").read_text())["params"]
    optional = [field.name for field in msgspec.structs.fields(kind) if not field.required]
    params = msgspec.convert(golden | dict.fromkeys(optional), kind)
    assert [getattr(params, name) for name in optional] == [None] * len(optional)


def test_the_saved_schema_is_current():
    saved = json.loads((ROOT / "protocol/schema.json").read_text())
    assert saved == json.loads(json.dumps(schema())), "run `make schema`"
