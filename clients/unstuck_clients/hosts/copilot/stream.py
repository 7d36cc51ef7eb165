"""`copilot --output-format json`. A saved session holds the same events, but for the ephemeral ones."""

from unstuck.for_clients import MARKER
from unstuck_protocol import Channel

from ...formats.apis.parts import call_of
from ...formats.fields import Record, Tokens, as_record, as_records, as_text, count, first
from ...formats.streams.team import Speaker, TeamTranslator
from .output import exit_code, split_guidance, unwrapped

_DELTAS: dict[str, Channel] = {
    "assistant.reasoning_delta": "thinking",
    "assistant.message_delta": "text",
    "assistant.tool_call_delta": "tool_args",
}
_SHELLS = ("bash", "powershell", "shell")


class CopilotStream(TeamTranslator):
    format = "copilot"
    token_caveat = "Copilot CLI does not report the tokens that it reads, so --max-tokens cannot hold."

    def __init__(self) -> None:
        super().__init__()
        self._has_usage = False
        self._providers_words = ""

    @staticmethod
    def recognises(record: Record) -> bool:
        kinds = ("session.start", "user.message", "assistant.message", "assistant.turn_start")
        return record.get("type") in kinds and isinstance(record.get("data"), dict)

    def _translate(self, record: Record) -> None:
        kind, data = as_text(record.get("type")), as_record(record.get("data"))
        name = as_text(record.get("agentId") or data.get("parentToolCallId"))
        agent = self._speaker(name)
        match kind:
            case "session.start" | "result":
                self.conversation = as_text((data or record).get("sessionId")) or self.conversation
                agent.infer_run_end()
            case "user.message":
                _add_prompt(agent, data)
            case "system.notification":
                # A task has news, so the same answer as before is no loop.
                if not agent.mid_task:
                    self.woken = True
                    agent.prompt(None)
            case "assistant.turn_start":
                agent.begin_message("")
            case "assistant.message":
                self._add_response(agent, data)
            case "session.usage_record":
                usage, self._has_usage = as_record(data.get("usage")), True
                spent = Tokens(count(usage.get("inputTokens")), count(usage.get("outputTokens")))
                self.tokens = self.tokens.plus(spent)
            case "model.call_failure":
                self._providers_words = as_text(data.get("errorMessage"))
            case "session.error":
                status = count(data.get("statusCode")) or None
                # Of any 404 the host guesses that the model is missing.
                agent.failed(
                    (status == 404 and self._providers_words) or as_text(data.get("message")), status
                )
            case "subagent.completed" | "subagent.failed":
                self._close(name or as_text(data.get("toolCallId")))
            case _ if channel := _DELTAS.get(kind):
                agent.streamed.add(channel)
                agent.say(channel, as_text(first(data, "deltaContent", "inputDelta")))
            case _:
                _add_event(agent, kind, data)

    def _add_response(self, agent: Speaker, data: Record) -> None:
        if not self._has_usage:
            self.tokens = self.tokens.plus(Tokens(written=count(data.get("outputTokens"))))
        agent.continue_response()
        if "thinking" not in agent.streamed:
            agent.say("thinking", as_text(data.get("reasoningText")))
        if "text" not in agent.streamed:
            agent.say("text", as_text(data.get("content")))
        for request in as_records(data.get("toolRequests")):
            call = call_of(request)
            agent.call(call._replace(written="") if "tool_args" in agent.streamed else call)
        agent.streamed = set()


def _add_event(agent: Speaker, kind: str, data: Record) -> None:
    call_id = as_text(data.get("toolCallId"))
    match kind:
        case "tool.execution_start" | "permission.completed":
            agent.started(call_id)
        case "tool.execution_complete":
            _add_result(agent, call_id, data)
        case "hook.end" if context := as_text(as_record(data.get("output")).get("additionalContext")):
            # A call that failed does not repeat it in its result.
            agent.injected(context)
        case "session.compaction_complete" | "session.truncation" if data.get("success") is not False:
            agent.compacted()
        case "abort" | "session.shutdown":
            agent.infer_run_end(interrupted=kind == "abort")


def _add_prompt(agent: Speaker, data: Record) -> None:
    text = as_text(data.get("content"))
    by_host = data.get("isAutopilotContinuation") or as_text(data.get("source")).startswith(
        ("skill", "system")
    )
    if by_host or text.startswith(MARKER):
        agent.injected(text)
    else:
        agent.prompt(text, steers=True)


def _add_result(agent: Speaker, call_id: str, data: Record) -> None:
    """`success` says only that the tool ran."""
    whole = as_record(data.get("result")).get("content") or as_record(data.get("error")).get("message")
    text, guidance = split_guidance(as_text(whole))
    error = None
    if data.get("success") is False:
        error = True
    elif agent.name_of(call_id).endswith(_SHELLS):
        code = as_record(data.get("shellExecution")).get("exitCode", exit_code(text))
        error = code != 0 if isinstance(code, int) else None
    elif data.get("success"):
        error = False
    agent.result(call_id, unwrapped(text), error)
    if guidance:
        agent.injected(guidance)


TRANSLATOR = CopilotStream
