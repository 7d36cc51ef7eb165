"""`codex exec --json`. It has whole items only, and leaves out patches and search results."""

from ...formats.content import digest_of, flatten
from ...formats.fields import Record, as_record, as_text
from ...formats.streams.translator import Translator


class CodexStream(Translator):
    format = "codex"

    def __init__(self) -> None:
        super().__init__()
        self._patches = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")

    def _translate(self, record: Record) -> None:
        agent, item = self._agent, as_record(record.get("item"))
        match record.get("type"):
            case "thread.started":
                self.conversation = as_text(record.get("thread_id")) or None
            case "turn.started":
                agent.prompt(None, steers=True)
            case "item.started":
                if call := self._call(item):
                    agent.announce(as_text(item.get("id")), *call)
            case "item.completed":
                self._completed(item)
            case "turn.completed":
                agent.end_run()
            case "turn.failed":
                agent.end_run(as_text(as_record(record.get("error")).get("message")) or "failed")

    def _completed(self, item: Record) -> None:
        agent = self._agent
        if item.get("type") == "reasoning":
            agent.say("thinking", as_text(item.get("text")))
        elif item.get("type") == "agent_message":
            agent.say("text", as_text(item.get("text")))
            agent.end_response()
        elif call := self._call(item):
            failed = _failed(item)
            self._patches += item.get("type") == "file_change" and not failed
            text, digest = _output(item)
            # A call that was not seen to begin cannot be timed.
            agent.now = agent.now if agent.name_of(as_text(item.get("id"))) else None
            agent.announce(as_text(item.get("id")), *call)
            agent.result(as_text(item.get("id")), text, failed, digest)

    def _call(self, item: Record) -> tuple[str, object] | None:
        match item.get("type"):
            case "command_execution":
                return "shell", {"command": _unwrapped(as_text(item.get("command")))}
            case "file_change":
                # A patch that applies has changed something, so it cannot be the last one again.
                return "apply_patch", {"changes": item.get("changes"), "patch": digest_of(self._patches)}
            case "mcp_tool_call":
                name = f"{as_text(item.get('server'))}__{as_text(item.get('tool'))}"
                return name, item.get("arguments")
            case "web_search":
                return "web_search", {"query": item.get("query"), "request": item.get("action")}
        return None


def _failed(item: Record) -> bool | None:
    if item.get("status") in ("failed", "declined") or item.get("exit_code"):
        return True
    if item.get("type") == "command_execution":
        return False if item.get("exit_code") == 0 else None
    return False if item.get("status") == "completed" else None


def _unwrapped(command: str) -> str:
    """The model's own command, out of `/bin/bash -lc '...'`."""
    shell, _, rest = command.partition(" ")
    flag, _, quoted = rest.partition(" ")
    if not shell.endswith("sh") or flag not in ("-c", "-lc"):
        return command
    return quoted[1:-1] if quoted[:1] in ("'", '"') and quoted[0] == quoted[-1] else quoted


def _output(item: Record) -> tuple[str, str | None]:
    match item.get("type"):
        case "command_execution":
            code = item.get("exit_code")
            return as_text(item.get("aggregated_output")) + (f"\nExit code {code}" if code else ""), None
        case "mcp_tool_call":
            result = as_record(item.get("result"))
            text, digest = flatten(as_record(item.get("error")).get("message") or result.get("content"))
            return text, digest if text else digest_of(result)
        case "web_search":
            return "", digest_of(item.get("query"), item.get("action"))
    return as_text(item.get("status")), None


TRANSLATOR = CodexStream
