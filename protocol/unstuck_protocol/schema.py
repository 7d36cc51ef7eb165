"""Each method's result, and the JSON Schema of the whole protocol, which `make schema` saves."""

import json
from typing import Any, get_args

import msgspec

from . import requests
from .events import PROTOCOL_VERSION, Event
from .reports import Report
from .settings import Settings

RESULTS: dict[Any, Any] = {
    **dict.fromkeys(get_args(Report), requests.EventsResult),
    **dict.fromkeys(get_args(requests.Request), requests.Status),
    requests.Initialize: requests.InitializeResult,
    requests.Shutdown: None,
    requests.SessionsList: requests.SessionsResult,
    requests.SessionCommand: requests.CommandResult,
    requests.SessionControl: requests.ControlAck,
    requests.ErrorClassify: requests.Classification,
    requests.PolicyDecide: requests.PolicyAnswer,
    requests.RoundsCompare: requests.CompareAnswer,
}


def schema() -> dict[str, Any]:
    types = [Event, requests.ControlAck, Settings, *RESULTS, *RESULTS.values()]
    schemas, definitions = msgspec.json.schema_components(types)
    event, ack, settings, *rest = schemas
    methods = zip(RESULTS, rest[: len(RESULTS)], rest[len(RESULTS) :], strict=True)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"unstuck protocol, version {PROTOCOL_VERSION}",
        "methods": {kind.method: {"params": params, "result": result} for kind, params, result in methods},
        "notifications": {"event": event, "control/ack": ack},
        "settings": settings,
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
