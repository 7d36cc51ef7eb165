"""Claude Code's session files. Each subagent is a run of its own."""

from collections.abc import Iterator

from unstuck.for_clients import MARKER

from ...formats.apis.parts import INTERRUPTED, add_response
from ...formats.content import text_of
from ...formats.fields import (
    Record,
    as_record,
    as_records,
    as_text,
    count,
    identifier,
    moment,
    seconds,
    tokens_of,
)
from ...formats.transcripts.run import Run
from ...formats.transcripts.steps import StepBuilder
from ...formats.transcripts.store import Store
from ...formats.transcripts.tree import active_paths, left_out
from .results import add_results, result_blocks
from .wakeups import is_wakeup

_LOCAL_OUTPUT = ("<local-command-", "<bash-")
_MODES_THAT_ASK = ("default", "acceptEdits", "plan")
# Tools that wait, and need no approval in any mode.
_NEVER_ASKED = ("TaskOutput", "BashOutput", "Task", "Agent")

STORE = Store(
    ".claude",
    {"CLAUDE_CONFIG_DIR": ""},
    ("projects/**/*.jsonl",),
    ("tool-results", "*.meta.json", "sessions-index.json", "custom-title.json", "journal.jsonl"),
)


def recognises(record: Record) -> bool:
    if "session_id" in record and "sessionId" not in record:
        return False
    # A session that was opened and left holds only the host's own records.
    if "parentUuid" in record or "leafUuid" in record or record.get("type") == "file-history-snapshot":
        return True
    return _is_message(record) and isinstance(record.get("message"), dict)


def read(records: list[Record]) -> Iterator[Run]:
    session = next(filter(None, (as_text(record.get("sessionId")) for record in reversed(records))), None)
    for agent, chain in _chains(records).items():
        paths = active_paths(chain, "uuid", _parent, _is_message, _may_go_back)
        turns = _Turns(chain)
        runs = [turns.converse(path).finish(session) for path in paths]
        for run in runs:
            if agent:
                run.id, run.saved_twice = f"{session}/{agent}" if session else agent, len(runs) == 1
            if run is runs[-1]:
                run.notes += left_out(len(turns.unused))
            if run.steps:
                yield run


def _is_message(record: Record) -> bool:
    return record.get("type") in ("user", "assistant")


def _parent(record: Record) -> object:
    # A compaction starts a new tree, and names the record that it follows.
    if record.get("subtype") == "compact_boundary":
        return record.get("logicalParentUuid") or "the record before"
    return record.get("parentUuid")


def _may_go_back(record: Record) -> bool:
    """Only a person can. The host hangs some of its records on an old one, and abandons nothing by it."""
    if record.get("type") != "user" or _result_ids(record):
        return False
    source = record.get("promptSource")
    return source != "system" and not is_wakeup(text_of(_content(record)), source)


def _with_subagents(records: list[Record]) -> Iterator[Record]:
    """Some releases write a subagent's records into its parent's file, as reports of progress."""
    for record in records:
        yield record
        data = as_record(record.get("data"))
        if data.get("type") == "agent_progress" and _is_message(inner := as_record(data.get("message"))):
            agent = data.get("agentId") or record.get("parentToolUseID")
            own = {"isSidechain": True, "agentId": agent, "parentUuid": None}
            yield {"timestamp": record.get("timestamp")} | inner | own


def _chains(records: list[Record]) -> dict[str, list[Record]]:
    """The main conversation under "", and each side chain under its agent's id or its first record's."""
    chains: dict[str, list[Record]] = {"": []}
    owners: dict[str, str] = {}
    latest = "subagent"
    for record in _with_subagents(records):
        uuid = identifier(record.get("uuid"))
        # A resumed session writes old records again.
        if uuid in owners or not (uuid or _is_message(record)):
            continue
        owner = ""
        if record.get("isSidechain"):
            parent = owners.get(identifier(record.get("parentUuid")))
            begins = record.get("type") == "user" and not _result_ids(record)
            owner = latest = identifier(record.get("agentId")) or parent or (begins and uuid) or latest
        if uuid:
            owners[uuid] = owner
        chains.setdefault(owner, []).append(record)
    return chains


def _content(record: Record) -> object:
    return as_record(record.get("message")).get("content")


def _result_ids(record: Record) -> list[str]:
    return [identifier(block["tool_use_id"]) for block in result_blocks(record)]


class _Turns:
    """Each block of a response is a record, and the results of parallel calls hang beside the path."""

    def __init__(self, chain: list[Record]) -> None:
        # The records of each response, and of its calls' results, under its first record's identity.
        self.unused: dict[int, list[Record]] = {}
        self._response_of: dict[int, int] = {}
        # How long each command had run when the host last showed its progress.
        self._ran_for: dict[str, float | None] = {}
        self._mode_asks: bool | None = None
        callers: dict[str, int] = {}
        key, message_id = 0, ""
        for record in chain:
            if record.get("type") == "assistant":
                previous, message_id = message_id, identifier(as_record(record.get("message")).get("id"))
                key = key if message_id and message_id == previous else id(record)
                callers |= {identifier(block.get("id")): key for block in as_records(_content(record))}
                self._add(record, key)
            elif ids := _result_ids(record):
                self._add(record, callers.get(ids[0], key))
            elif _is_message(record):
                message_id = ""
            elif ran_for := seconds(as_record(record.get("data")).get("elapsedTimeSeconds")):
                self._ran_for[identifier(record.get("parentToolUseID"))] = ran_for
        self.unused.pop(0, None)

    def _add(self, record: Record, key: int) -> None:
        self._response_of[id(record)] = key
        self.unused.setdefault(key, []).append(record)

    def converse(self, path: list[Record]) -> StepBuilder:
        builder = StepBuilder()
        for record in path:
            builder.now = moment(record.get("timestamp"))
            if mode := record.get("permissionMode"):
                self._mode_asks = mode in _MODES_THAT_ASK and record.get("entrypoint") != "sdk-cli"
            if id(record) not in self._response_of:
                _add_record(builder, record)
            elif turn := self.unused.pop(self._response_of[id(record)], None):
                self._add_turn(builder, turn)
        return builder

    def _add_turn(self, builder: StepBuilder, turn: list[Record]) -> None:
        if turn[0].get("isApiErrorMessage"):
            builder.failed(text_of(_content(turn[0])), count(turn[0].get("apiErrorStatus")) or None)
            return
        # Claude Code writes some replies itself.
        if as_record(turn[0].get("message")).get("model") == "<synthetic>":
            return
        builder.begin_response()
        for record in sorted(turn, key=lambda record: record.get("type") != "assistant"):
            builder.now = moment(record.get("timestamp"))
            if record.get("type") == "assistant":
                add_response(builder, _content(record))
                builder.spent(tokens_of(as_record(record.get("message")).get("usage")))
            else:
                call_id = _result_ids(record)[0]
                builder.may_ask = self._may_have_asked(record, builder.name_of(call_id))
                add_results(builder, record, self._ran_for.get(call_id) if builder.may_ask else None)

    def _may_have_asked(self, result: Record, tool: str) -> bool:
        if decision := as_record(result.get("permissionDecision")):
            return as_text(decision.get("source")).startswith("user") and decision.get("reasonType") != "rule"
        # Old files name no mode. Only a command takes long by itself, so only its time is believed.
        asks = tool != "Bash" if self._mode_asks is None else self._mode_asks
        return asks and tool not in _NEVER_ASKED


def _add_record(builder: StepBuilder, record: Record) -> None:
    match record:
        case {"subtype": "compact_boundary"} | {"isCompactSummary": True}:
            builder.compacted()
        case {"type": "user"}:
            _add_prompt(builder, record, text_of(_content(record)), steers=False)
        case {"attachment": {"type": "queued_command"} as queued}:
            _add_prompt(builder, queued, text_of(queued.get("prompt")), steers=True)
        case {"attachment": {"type": "hook_additional_context", "content": list(added)}}:
            for text in map(text_of, added):
                if text.startswith(MARKER):
                    builder.injected(text)


def _add_prompt(builder: StepBuilder, record: Record, text: str, *, steers: bool) -> None:
    source = record.get("promptSource")
    if text.startswith(INTERRUPTED):
        builder.infer_run_end(interrupted=True)
    elif text.startswith(_LOCAL_OUTPUT):
        pass
    elif is_wakeup(text, source):
        builder.injected(text, deliberate=True)
    elif record.get("isMeta") or source == "system" or text.startswith("Stop hook feedback:"):
        builder.injected(text)
    else:
        builder.prompt(text, "user" if source == "typed" else None, steers=steers)
