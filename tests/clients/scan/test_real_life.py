"""Sessions as people have them: in the hosts' folders, guarded, restarted or dumped by a script."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.clients.streams import records
from tests.clients.transcripts import samples
from tests.clients.transcripts.reading import actions, one_run, read, reports
from tests.clients.transcripts.samples import ANSWER, FAILURE, FORMATS, SPIRAL, TASK, ClaudeCode, lines
from unstuck_clients.formats.transcripts.steps import read_messages
from unstuck_clients.formats.transcripts.store import stores
from unstuck_clients.routes.scan.replay import replay
from unstuck_protocol import Prompt, ToolResult

CORRECTION = "[unstuck] You appear to be stuck."
OVERLOADED = 'API Error: 529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}'


@pytest.fixture(autouse=True)
def home(folder, monkeypatch):
    for variable in (variable for store in stores() for variable in store.variables):
        monkeypatch.delenv(variable, raising=False)
    return folder.parent / "home"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(text))


def runs(result):
    return [(run["run"], len(run["detections"])) for run in map(json.loads, result.stdout.splitlines())]


def opencode_database(path, *tries, revert=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
        CREATE TABLE session (id, revert, time_created);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, data);
        INSERT INTO session VALUES ('unused', NULL, 0);"""
    )
    for session, times in enumerate(tries):
        database.execute("INSERT INTO session VALUES (?, ?, ?)", (f"s{session}", revert, session))
        for at, message in reversed(list(enumerate(samples.opencode_messages(times)))):
            name, info = f"m{session}-{at}", json.dumps(message["info"])
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (name, f"s{session}", at, info))
            parts = [(n, name, json.dumps(part)) for n, part in enumerate(message["parts"])]
            database.executemany("INSERT INTO part VALUES (?, ?, ?)", parts)
    return closing(database)


def test_opencodes_database_is_read_while_it_is_open_and_left_as_it_was(scan, folder):
    path = folder / "100% what?#" / "opencode.db"
    with opencode_database(path, 4, 2):
        assert runs(scan("--json", str(path))) == [("s0", 1), ("s1", 0)]
    before = path.read_bytes()
    assert runs(scan("--json", str(path.parent))) == [("s0", 1), ("s1", 0)]
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)
    assert "give its path" in scan("-", input=before).stderr


def test_what_was_undone_in_opencode_is_left_out(scan, folder):
    with opencode_database(folder / "a.db", 4, revert='{"messageID": "m0-3"}'):
        result = scan("--json", "a.db")
    assert (runs(result), "left out: 3" in result.stderr) == ([("s0", 0)], True)


def test_another_or_a_damaged_database_is_trouble(scan, folder):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    (folder / "cut.db").write_bytes((folder / "other.db").read_bytes()[:50])
    result = scan("other.db", "cut.db")
    assert (result.exit_code, "of no host" in result.stderr, "cut.db: " in result.stderr) == (2, True, True)


def test_opencodes_reasoning_counts_as_written():
    export = FORMATS["opencode-export"](1).replace('"output": 7', '"output": 7, "reasoning": 30')
    assert [step.tokens for step in one_run(export).steps if step.tokens] == [(100, 37)]


def test_a_dump_of_opencodes_rows_is_read():
    rows = [
        {"data": json.dumps(it["info"]), "parts": [{"data": json.dumps(part)} for part in it["parts"]]}
        for it in samples.opencode_messages(4)
    ]
    assert actions(one_run(json.dumps({"session": {"id": "s1"}, "messages": rows}))) == ["correct"]


def test_an_export_that_a_pipe_cut_short_says_so(scan):
    result = scan("-", input=FORMATS["opencode-export"](400)[:65_536])
    assert (result.exit_code, "write to a file" in result.stderr) == (2, True)


def test_with_no_path_the_hosts_own_sessions_are_scanned(scan, home, folder, monkeypatch):
    assert (scan().exit_code, ".claude," in scan().stderr) == (2, True)
    monkeypatch.setenv("CODEX_HOME", str(folder))
    write(folder / "sessions/2026/01/05/rollout-1.jsonl", FORMATS["codex"](1))
    write(home / ".claude/projects/p/s1.jsonl", FORMATS["claude-code"](4))
    write(home / ".copilot/session-state/s1/events.jsonl", FORMATS["copilot"](1))
    write(home / ".gemini/tmp/p/chats/session-1.jsonl", FORMATS["gemini-log"](1))
    write(home / ".pi/agent/sessions/p/1.jsonl", FORMATS["pi"](1))
    with opencode_database(home / ".local/share/opencode/opencode.db", 1):
        result = scan("--json")
    assert (result.exit_code, [found for _, found in runs(result)]) == (1, [1, 0, 0, 0, 0, 0])


@pytest.mark.parametrize("named", [True, False])
def test_what_a_host_keeps_among_its_sessions_is_no_trouble(scan, home, named):
    projects = home / ".claude/projects"
    write(projects / "p/s1.jsonl", FORMATS["claude-code"](1))
    write(projects / "p/s1/custom-title.json", '{"customTitle": "Build"}')
    write(projects / "p/s1/workflows/w/journal.jsonl", lines([{"type": "started"}] * 2))
    write(projects / "p/s1/invented-next-year.json", '{"name": "server", "args": ["--stdio"]}')
    write(projects / "p/memory/notes.txt", SPIRAL)
    write(projects / "p/empty.jsonl", "")
    write(projects / "p/opened.jsonl", lines([{"type": "summary", "summary": "Build", "leafUuid": "r1"}]))
    paths = [str(projects)] * named
    result = scan("--json", *paths)
    assert (result.exit_code, runs(result)) == (0, [("s1", 0)])
    write(projects / "p/newer.jsonl", lines([{"kind": "step", "toolCall": {"name": "bash"}}] * 4))
    assert scan(*paths).exit_code == 2


def test_the_settings_in_a_hosts_whole_folder_are_no_trouble(scan, home):
    write(home / ".pi/agent/sessions/p/1.jsonl", FORMATS["pi"](1))
    write(home / ".pi/agent/auth.json", "{}")
    write(home / ".copilot/config.json", "// This file is managed automatically.\n{}")
    write(home / ".gemini/settings.json", '{"ui": {} // for now\n}')
    result = scan("--json", str(home))
    assert (result.exit_code, runs(result), result.stderr) == (0, [("s1", 0)], "")
    write(home / ".gemini/tmp/p/chats/session-1.json", FORMATS["gemini-document"](1)[:-9])
    write(home / ".gemini/dump.json", UNREAD["calls with no results"])
    problems = scan(str(home)).stderr
    assert ("session-1.json: it is not valid" in problems, "dump.json: its tool" in problems) == (True, True)


def said(*turn):
    return json.dumps({"messages": [{"role": "user", "content": TASK}, *turn * 9]})


UNREAD = {
    "calls in a field of their own": said(
        {"role": "assistant", "content": "", "tool_uses": [{"tool": "Bash"}]}
    ),
    "calls known only by their shape": said(
        {"role": "assistant", "content": "", "tools": [{"name": "sh", "input": "ls", "output": "a"}]}
    ),
    "calls beside the reply": said({"role": "assistant", "content": "", "tool": "sh", "args": ["ls"]}),
    "parts of another type": said(
        {"role": "assistant", "content": [{"type": "tool-call", "toolName": "ls"}]}
    ),
    "calls with no results": said(samples.openai_turn("c")[0]),
    "results with no calls": said({"role": "assistant", "content": ""}, samples.openai_turn("c")[1]),
    "responses of another kind": said({"role": "bot", "text": "Trying again."}),
    "calls in the reply": said({"role": "assistant", "content": '<tool_call>\n{"name": "ls"}\n</tool_call>'}),
    "some messages of another kind": said(
        *samples.openai_turn("c"), samples.openai_turn("d")[0] | {"role": "bot"}
    ),
    "a stream's results with no calls": FORMATS["claude-code-stream"](4).replace('"tool_use"', '"use"'),
    "markdown": "".join(f"## Assistant\n\n**Tool: bash**\n\n{word}\n" for word in ("make", "ls", "pwd")),
    "a terminal's text": "".join(f"⏺ Bash({word})\n" for word in ("make", "ls", "pwd")),
    "a log with a prefix": "".join(f"10:00 {line}\n" for line in FORMATS["claude-code"](3).splitlines()),
    "a host's next format": FORMATS["pi"](4).replace('"toolCall"', '"tool_request"'),
}


@pytest.mark.parametrize("name", UNREAD)
def test_a_file_whose_calls_were_not_found_never_passes(scan, name):
    result = scan("--json", "-", input=UNREAD[name])
    assert (result.exit_code, "would go unseen" in result.stderr) == (2, True)
    assert all(found for _, found in runs(result))


def test_a_loop_in_the_text_of_such_a_file_is_still_shown(scan):
    result = scan("--json", "-", input=UNREAD["markdown"] + SPIRAL)
    assert (result.exit_code, runs(result)) == (2, [(0, 1)])


def test_talk_about_calls_and_a_call_cut_off_are_no_trouble(scan):
    tools = [{"type": "function", "function": {"name": "tool_call"}}] * 5
    talk = {"role": "assistant", "content": "A tool call, a tool_use block and a <tool_call> tag. " * 3}
    for reply in (talk | {"tool_calls": []}, samples.openai_turn("c")[0]):
        assert scan("-", input=json.dumps({"tools": tools, "messages": [reply]})).exit_code == 0


def test_a_notification_that_hangs_on_an_old_record_abandons_nothing():
    session = ClaudeCode()
    session.user(TASK)
    old = session.add(type="progress", data={"type": "hook_progress"})
    session.tries(4)
    session.say(ANSWER)
    session.leaf = old
    session.user("<task-notification>The job ended</task-notification>")
    session.say("Noted.")
    run = one_run(session)
    assert (len(reports(run, ToolResult)), run.notes, actions(run)) == (4, [], ["correct"])


def test_a_subagent_inside_its_parents_file_is_a_run_and_counts_once(scan, folder):
    parent, subagent = samples.session(ClaudeCode, 1), ClaudeCode()
    subagent.marks |= {"isSidechain": True, "agentId": "a1"}
    subagent.tries(4)
    for record in subagent.records:
        inner = {"type": record["type"], "message": record.get("message"), "uuid": f"a{record.get('uuid')}"}
        parent.add(type="progress", data={"type": "agent_progress", "agentId": "a1", "message": inner})
    write(folder / "p/s1.jsonl", parent)
    assert runs(scan("--json", "p")) == [("s1", 0), ("s1/a1", 1)]
    write(folder / "p/z/subagents/agent-a1.jsonl", subagent)
    result = scan("--json", "p")
    assert (result.exit_code, runs(result)) == (1, [("s1", 0), ("s1/a1", 1)])


def test_copilots_subagents_are_runs_of_their_own():
    inner = [event for number in range(4) for event in samples.copilot_turn(number, parentToolCallId="task")]
    events = samples.copilot_events(1)
    found = read(lines(events[:-2] + inner + events[-2:]))
    assert [(run.id, run.host, actions(run)) for run in found] == [
        ("s1", "copilot", []),
        ("s1/task", "copilot", ["correct"]),
    ]


def test_copilots_calls_are_timed_from_their_approval():
    *opening, started, completed = samples.copilot_turn(0)
    approved = samples.copilot_event("permission.completed", toolCallId="c0")
    timed = [it | {"timestamp": ms} for it, ms in ((started, 1000), (approved, 61_000), (completed, 64_000))]
    (result,) = reports(one_run(lines(opening + timed)), ToolResult)
    assert (result.error, result.duration_s) == (True, 3)


def test_the_tokens_of_claude_codes_stream_add_up_to_its_total():
    host = records.Claude()
    stream = [*host.start(), *host.call("x" * 3000, "ok"), *host.call("ls", "ok"), *host.answer()]
    stream[-1]["usage"] = {"output_tokens": 1000}
    written = [step.tokens.written for step in one_run(lines(stream * 2)).steps if step.tokens]
    assert (sum(written), written[0] > 950) == (2000, True)


@pytest.mark.parametrize("writer", [records.Claude, records.Codex])
def test_a_restart_scripts_runs_are_compared(writer):
    host = writer()
    log = [it for _ in range(3) for it in (*host.start(), *host.call("git status", "clean"), *host.answer())]
    assert [it.detection.kind for it in replay(one_run(lines(log))).findings] == ["outcome_cycle"]


def test_opencodes_restarts_are_compared():
    log = [it | {"sessionID": f"s{n}"} for n in range(4) for it in samples.opencode_stream(0)]
    assert actions(one_run(lines(log))) == ["correct"]


def test_restarts_that_read_everything_again_and_get_on_are_left_alone():
    host, log = records.Claude(), []
    files = [
        "prompt",
        "plan",
        "spec",
        "readme",
        "notes",
        "api",
        "schema",
        "style",
        "tests",
        "rules",
        "faq",
        "map",
    ]
    for task in ("parser", "lexer", "printer", "cache", "server", "client", "logger", "router"):
        log += host.start()
        log += [it for name in files for it in host.call(f"cat {name}.md", f"All about the {name}.")]
        log += host.call(f"git commit -m 'Add the {task}'", f"Added the {task}") + host.answer()
    assert replay(one_run(lines(log))).findings == []


@pytest.mark.parametrize(
    ("error", "again", "expected"),
    [
        (OVERLOADED, "[unstuck] The last request failed. Carry on.", []),
        (OVERLOADED, TASK, []),
        (OVERLOADED, "continue", ["correct"]),
        ("Credit balance is too low", TASK, ["correct"]),
    ],
)
def test_an_error_that_passes_and_was_retried_is_no_loop(error, again, expected):
    session = ClaudeCode()
    for text in (TASK, *[again] * 4):
        session.user(text)
        session.say(error, isApiErrorMessage=True)
    assert actions(one_run(session)) == expected


def test_nor_is_it_in_the_output_of_a_run():
    host = records.Claude()
    log = [it for _ in range(7) for it in (*host.start(), *host.fail(OVERLOADED))]
    assert actions(one_run(lines([*log, *host.start(), *host.answer()]))) == []


def guarded(host):
    """Eight failures, with our correction after the fourth, as the host saves it."""
    match host:
        case "claude-code" | "pi":
            session = samples.Pi() if host == "pi" else ClaudeCode()
            session.user(TASK)
            session.tries(4)
            attachment = {"type": "hook_additional_context", "content": [CORRECTION]}
            session.add(type="custom_message", content=CORRECTION, attachment=attachment)
            session.tries(4)
            return str(session)
        case "codex":
            rollout, added = samples.codex_records(8), samples.codex_user(CORRECTION)
            added["payload"]["role"] = "developer"
            return lines([*rollout[:19], added, *rollout[19:]])
        case "copilot":
            events = samples.copilot_events(8)
            result = [it["data"]["result"] for it in events if "result" in it["data"]][3]
            result["content"] += (
                f'\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\n{CORRECTION}'
            )
            return lines(events)
        case "gemini":
            messages = samples.gemini_messages(8)
            response = messages[4]["toolCalls"][0]["result"][0]["functionResponse"]["response"]
            response["output"] += f"\n\n<hook_context>{CORRECTION}</hook_context>"
            return lines(messages)
    messages = samples.opencode_messages(8)
    messages.insert(5, {"info": {"role": "user"}, "parts": [{"type": "text", "text": CORRECTION}]})
    return json.dumps({"messages": messages})


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot", "gemini", "opencode", "pi"])
def test_our_correction_is_neither_an_instruction_nor_a_new_result(scan, host):
    run = one_run(guarded(host))
    assert [(it.text, it.origin) for it in reports(run, Prompt)] == [(TASK, None), (CORRECTION, "host")]
    assert {it.result.removesuffix("\nExit code 2") for it in reports(run, ToolResult)} == {FAILURE}
    assert actions(run) == ["correct", "stop"]
    result = scan("-", input=guarded(host))
    assert "unstuck guarded this run, and sent the agent 1 message." in result.stdout
    assert "stepped in during 1 run" in result.stdout
    assert (result.stderr, "without the correction" in result.stdout) == ("", False)


def test_our_correction_after_a_failed_call_in_copilot_is_recognised():
    events = samples.copilot_events(5)
    events.insert(21, samples.copilot_event("hook.end", output={"additionalContext": CORRECTION}))
    assert [it.text for it in reports(one_run(lines(events)), Prompt)] == [TASK, CORRECTION]


def test_a_correction_that_the_model_never_answered_is_recognised():
    messages = json.loads(guarded("opencode"))["messages"][:6]
    run = one_run(json.dumps({"messages": messages}))
    assert (reports(run, Prompt)[-1].text, actions(run)) == (CORRECTION, ["correct"])


def test_the_call_that_our_stop_interrupted_in_opencode_keeps_its_output():
    messages = json.loads(guarded("opencode"))["messages"][:-1]
    kept = {"output": FAILURE, "interrupted": True}
    state = messages[-1]["parts"][1]["state"]
    state |= {"status": "error", "output": None, "error": "Tool execution aborted", "metadata": kept}
    assert actions(one_run(json.dumps({"messages": messages}))) == ["correct", "stop"]


@pytest.mark.parametrize("opening", ["```json", "// the night's run"])
def test_json_behind_other_text_is_refused_with_that_text(scan, folder, opening):
    write(folder / "a.json", f"{opening}\n{FORMATS['openai'](4)}")
    result = scan("a.json")
    assert (result.exit_code, repr(opening[:3]) in result.stderr) == (2, True)


@pytest.mark.parametrize(("gap_s", "flagged"), [(5, True), (900, False)])
def test_the_recorded_time_tells_a_scheduled_prompt(gap_s, flagged):
    call = {"id": "c", "function": {"name": "list_alerts", "arguments": "{}"}}
    tick = [
        {"role": "user", "content": "Look at the inbox of whoever is on call, and say what is new. " * 2},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "[]"},
        {"role": "assistant", "content": "No new alerts."},
    ]
    run = read_messages(tick * 8)
    for index, step in enumerate(run.steps):
        step.time = 1 + index // len(tick) * gap_s
    assert bool(replay(run).findings) == flagged
