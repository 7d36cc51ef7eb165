from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.clients.streams.records import (
    CONVERSATION,
    WRITERS,
    Claude,
    ClaudePartial,
    Codex,
    Gemini,
    Pi,
    lines,
    report,
)
from tests.clients.transcripts.reading import actions, one_run
from unstuck.session.session import Session
from unstuck_clients.formats.streams import recognise
from unstuck_protocol import (
    ContextCompacted,
    Detected,
    RunEnd,
    SessionClose,
    StreamDelta,
    ToolResult,
    TurnEnd,
)

each_writer = pytest.mark.parametrize("writer", WRITERS)
TOPICS = ["parser", "lexer", "router", "cache", "logger", "socket", "mailer", "queue", "vault", "theme"]


def translate(records):
    stream = recognise(records)
    return [report for record in records for report in stream.feed(record)] + stream.finish()


def only(kind, records):
    return [report for report in translate(records) if isinstance(report, kind)]


def detections(records):
    session = Session("test")
    events = [event for report in translate(records) for event in session.handle(report, 0)]
    return [event.detection.kind for event in events if isinstance(event, Detected)]


@each_writer
def test_a_run_gives_the_same_reports_from_every_host(writer):
    host = writer()
    records = host.start() + host.say("Looking.") + host.call("ls src", "a.py") + host.answer("Done.")
    order = [report.method for report in translate(records) if not isinstance(report, StreamDelta | TurnEnd)]
    assert order == ["prompt", "stream/end", "tool/result", "stream/end", "run/end"]
    assert "".join(delta.text for delta in only(StreamDelta, records)) == "Looking.Done."
    assert [(call.args, call.result) for call in only(ToolResult, records)] == [
        ({"command": "ls src"}, "a.py")
    ]
    assert only(RunEnd, records) == [RunEnd("main", "Done.")]


@each_writer
def test_format_conversation_and_tokens(writer):
    host = writer()
    records = host.start() + host.answer()
    stream = recognise(records[:2])
    for record in records:
        stream.feed(record)
    assert (stream.format, stream.conversation) == (host.format, CONVERSATION)
    # One total at a run's end says nothing of any step.
    assert stream.tokens == ((0, 0) if host.format in ("codex", "gemini") else (7, 3))


@each_writer
def test_a_providers_error_ends_the_run_and_is_not_the_models_text(writer):
    records = writer().start() + writer().fail("API Error: 529")
    assert only(RunEnd, records) == [RunEnd("main", "", "API Error: 529")]
    assert not only(StreamDelta, records)


@each_writer
def test_a_loop_is_seen(writer):
    host = writer()
    assert detections(host.start() + host.same_calls(6))


@pytest.mark.parametrize(
    "record",
    [
        {"type": "session", "version": 3, "id": "saved-by-pi"},
        {"type": "user", "sessionId": "saved-by-claude", "session_id": "saved-by-claude"},
        {"role": "user", "content": "hello"},
        {"type": ["init"], "method": {}},
        "text",
    ],
)
def test_other_records_are_not_claimed(record):
    assert recognise([record]) is None


def test_a_hosts_own_limit_is_no_providers_error():
    claude = [*Claude().start(), Claude().record("result", subtype="error_max_turns", is_error=True)]
    gemini = Gemini().start() + Gemini().fail("Too many turns", "FatalTurnLimitedError")
    assert [end.interrupted for records in (claude, gemini) for end in only(RunEnd, records)] == [True, True]


def test_text_counts_once_however_whole_and_partial_messages_are_mixed():
    host = ClaudePartial()
    records = host.say("One.")[1:] + Claude.say(host, "Two.") + host.say("Three.")
    assert "".join(delta.text for delta in only(StreamDelta, records)) == "One.Two.Three."


def test_parallel_calls_are_one_turn():
    host = Claude()
    first, second = host.tool_use("ls"), host.tool_use("pwd")
    records = host.start() + host.message(first, second) + host.result(second, "/") + host.result(first, "a")
    assert [report.method for report in translate(records)[1:]] == ["tool/result", "tool/result", "turn/end"]


def test_each_subagent_is_a_session_of_its_own():
    host = Claude()
    records = host.start() + host.call("ls", "a", parent="one") + host.call("ls", "a", parent="two")
    records += [host.record("system", subtype="task_notification", tool_use_id="two"), *host.call("ls", "a")]
    assert [call.session for call in only(ToolResult, records)] == ["one", "two", "main"]
    assert only(SessionClose, records) == [SessionClose("two"), SessionClose("one")]


def test_pictures_are_compared_by_their_content():
    host = Claude()
    shots = [host.call("shot", [{"type": "image", "source": {"data": data}}]) for data in ("A", "B", "A")]
    first, second, third = (call.digest for call in only(ToolResult, [*host.start(), *chain(*shots)]))
    assert first == third != second


def test_compaction_is_reported():
    claude = [Claude().record("system", subtype="compact_boundary")]
    pi = [
        *Pi().start(),
        {"type": "compaction_end", "aborted": True},
        {"type": "compaction_end", "result": {"a": 1}},
    ]
    assert only(ContextCompacted, claude) == only(ContextCompacted, pi) == [ContextCompacted("main")]


def test_pis_own_retry_does_not_end_the_run():
    host = Pi()
    records = host.start() + host.fail("503")[:-1] + [{"type": "agent_start"}] + host.answer()
    assert only(RunEnd, records) == only(RunEnd, records[:-1]) == [RunEnd("main", "Done.")]


def test_codex_patching_one_file_again_and_again_is_not_a_loop():
    host = Codex()
    records = host.start()
    for _ in range(40):
        records += host.item("file_change", changes=[{"path": "a.py", "kind": "update"}], status="completed")
        records += host.call("make lint", "")
    assert detections(records) == []


def test_codex_failing_to_patch_one_file_again_and_again_is_a_loop():
    host = Codex()
    failures = [host.item("file_change", changes=[{"path": "a.py"}], status="failed") for _ in range(8)]
    assert detections([*host.start(), *chain(*failures)])


@pytest.mark.parametrize(
    "step",
    [
        lambda host, topic: host.tool("grep_search", {"pattern": "retry", "dir_path": topic}),
        lambda host, topic: host.tool("list_directory", {"dir_path": topic}),
        lambda host, topic: host.tool("read_file", {"file_path": "a.py", "start_line": sum(topic.encode())}),
        lambda host, topic: (
            host.call("sleep 5", "") + host.tool("read_file", {"file_path": "log"}, output="")
        ),
    ],
)
def test_results_that_gemini_does_not_show_are_not_taken_for_empty(step):
    host = Gemini()
    assert detections(host.start() + [each for topic in TOPICS for each in step(host, topic)]) == []


def test_gemini_reading_one_file_again_and_again_is_seen():
    host = Gemini()
    reads = [host.tool("read_file", {"file_path": "a.py"}, output="") for _ in range(8)]
    assert detections([*host.start(), *chain(*reads)])


def test_protocol_messages_come_through_and_bad_ones_are_passed_over():
    records = [
        report("stream/delta", channel="text", text="\ud83d"),
        report("tool/result"),
        report("shutdown"),
    ]
    assert translate(records) == [StreamDelta("s", "text", "\ud83d")]


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@each_writer
@settings(max_examples=60)
@given(data=st.data())
def test_a_field_of_any_other_type_is_survived(writer, data):
    host = writer()
    records = host.start() + host.say("Hm.") + host.call("ls", "a") + host.answer() + host.fail("Oh")
    stream, session = recognise(records), Session("test")
    spots = list(places(records))
    for index in data.draw(st.lists(st.integers(0, len(spots) - 1), min_size=1, max_size=8)):
        holder, key = spots[index]
        holder[key] = data.draw(st.sampled_from([None, 7, "\ud83d", [], [[]], {}, True]))
    for record in records:
        for each in stream.feed(record):
            assert isinstance(each.session, str)
            session.handle(each, 0)


@each_writer
def test_the_agents_answer_in_its_reply_is_heard(writer):
    host = writer()
    answer = host.say("unstuck: deliberate, since another job will write that file.")
    stream = [*host.start(), *host.same_calls(4), *answer, *host.same_calls(8)]
    assert actions(one_run(lines(stream))) == ["correct"]
