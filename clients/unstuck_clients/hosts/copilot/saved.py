"""Copilot CLI's sessions, which are its stream."""

from ...formats.transcripts import headless
from ...formats.transcripts.store import Store
from .stream import CopilotStream

STORE = Store(".copilot", {"COPILOT_HOME": ""}, ("session-state/**/*.jsonl",))
recognises, read = CopilotStream.recognises, headless.read
