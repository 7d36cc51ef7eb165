"""`codex exec --json`. It has whole items only, and leaves out patches and search results."""

from collections.abc import Iterator

from unstuck_protocol import Report

from ...formats.streams.agent import HostStream
from ...formats.streams.content import content_text, stand_in
from ...formats.streams.translator import Record, as_record, as_text, total


class CodexStream(HostStream):
    format = "codex"

    def __init__(self) -> None:
        super().__init__()
        self._patches = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")

    def _translate(self, record: Record) -> Iterator[Report]:
        agent, item = self._agent, as_record(record.get("item"))
        match record.get("type"):
            case "thread.started":
                self.conversation = as_text(record.get("thread_id")) or None
            case "turn.started":
                yield from agent.prompt(None)
            case "item.started":
                if call := self._call(item):
                    agent.call(as_text(item.get("id")), *call)
            case "item.completed":
                yield from self._completed(item)
            case "turn.completed":
                self.input_tokens += total(record.get("usage"), "input_tokens")
                self.output_tokens += total(record.get("usage"), "output_tokens")
                yield from agent.end_run()
            case "turn.failed":
                yield from agent.end_run(as_text(as_record(record.get("error")).get("message")) or "failed")

    def _completed(self, item: Record) -> Iterator[Report]:
        agent = self._agent
        if item.get("type") == "reasoning":
            yield from agent.say("thinking", as_text(item.get("text")))
        elif item.get("type") == "agent_message":
            yield from agent.say("text", as_text(item.get("text")))
            yield from agent.end_response()
        elif call := self._call(item):
            failed = item.get("status") in ("failed", "declined") or bool(total(item, "exit_code"))
            self._patches += item.get("type") == "file_change" and not failed
            agent.call(as_text(item.get("id")), *call)
            yield from agent.result(as_text(item.get("id")), _output(item), failed)

    def _call(self, item: Record) -> tuple[str, object] | None:
        match item.get("type"):
            case "command_execution":
                return "shell", {"command": _unwrapped(as_text(item.get("command")))}
            case "file_change":
                # A patch that applies has changed something, so it cannot be the last one again.
                return "apply_patch", {"changes": item.get("changes"), "patch": stand_in(self._patches)}
            case "mcp_tool_call":
                name = f"{as_text(item.get('server'))}__{as_text(item.get('tool'))}"
                return name, item.get("arguments")
            case "web_search":
                return "web_search", {"query": item.get("query"), "request": item.get("action")}
        return None


def _unwrapped(command: str) -> str:
    """The model's own command, out of `/bin/bash -lc '...'`."""
    shell, _, rest = command.partition(" ")
    flag, _, quoted = rest.partition(" ")
    if not shell.endswith("sh") or flag not in ("-c", "-lc"):
        return command
    return quoted[1:-1] if quoted[:1] in ("'", '"') and quoted[0] == quoted[-1] else quoted


def _output(item: Record) -> str:
    match item.get("type"):
        case "command_execution":
            code = total(item, "exit_code")
            return as_text(item.get("aggregated_output")) + (f"\nExit code {code}" if code else "")
        case "mcp_tool_call":
            result = as_record(item.get("result"))
            error = as_text(as_record(item.get("error")).get("message"))
            return error or content_text(result.get("content")) or stand_in(result)
        case "web_search":
            return stand_in(item.get("query"), item.get("action"))
    return as_text(item.get("status"))
