"""What a run leaves behind for the morning: its status, summary, events and journal."""

import json
import re
from datetime import datetime

import pytest

from tests.clients.run.fake_launcher import HANG, Run
from tests.clients.run.test_plain import answer, claude
from tests.clients.run.test_program import in_an_empty_folder, run  # noqa: F401
from tests.clients.streams.records import CONVERSATION, Claude, Gemini, Pi, lines
from tests.support import UNSTUCK
from unstuck_clients.journal.store import read_entries


@pytest.fixture(autouse=True)
def own_journal(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def journal():
    return sorted((entry.type, entry.kind) for entry in read_entries())


def steps(host, number):
    return [each for step in range(number) for each in host.call(f"cat {'abcdefgh'[step]}", "abcdefgh"[step])]


def test_a_stop_is_summed_up_in_all_four_places(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    host = Claude()
    command = claude(tmp_path, host.start() + host.fail("API Error: 529"), host.start() + host.same_calls(9))
    done = run("--events", "events", "--set", "retry_base_s=0.01", "env", "KEY=secret", *command)
    *_, summary, resume = done.stderr.decode().splitlines()
    figures = r"Stopped, with exit status 3: [\d.]+s, 21 steps, 180 tokens. 1 correction, 1 retry."
    assert re.fullmatch(f"unstuck: {figures}", summary)
    assert resume == f"unstuck: To resume: claude --resume {CONVERSATION}"
    page = (tmp_path / "summary").read_text()
    assert re.search(figures, page) and f"claude --resume {CONVERSATION}" in page
    events = [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]
    assert {(it["host"], it["session_id"]) for it in events} == {("claude-code", CONVERSATION)}
    assert all(datetime.fromisoformat(it["time"]).tzinfo for it in events)
    assert events[-1].items() >= {"type": "outcome", "outcome": "stopped", "kind": "call_cycle"}.items()
    assert journal() == [("corrected", "call_cycle"), ("retry", "transient"), ("stopped", "call_cycle")]
    assert {(it.host, it.session, it.folder) for it in read_entries()} == {
        ("claude-code", CONVERSATION, str(tmp_path))
    }


def test_a_healthy_run_gets_one_line(tmp_path):
    done = run(*claude(tmp_path, answer(Claude(), "Done.")))
    expected = (
        r"unstuck: Finished, with exit status 0: [\d.]+s, 2 steps, 10 tokens. No corrections or retries.\n"
    )
    assert re.fullmatch(expected, done.stderr.decode())


@pytest.mark.parametrize(
    ("error", "options"),
    [
        ("401 Invalid API key", {}),
        ("401 Invalid API key", {"every_s": 60}),
        ("529 Overloaded", {"settings": {"retry_for_s": 5.0}}),
        ("529 Overloaded", {"settings": {"retry": False}}),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--no-session",)])
def test_giving_up_is_never_success_though_the_host_exits_with_0(error, options, flags):
    host = Pi()
    done = Run([*host.argv, *flags], host.start() + host.fail(error), **options)
    assert (done.status, done.types.count("gave-up")) == (1, 1)
    assert [type for type, _ in journal()].count("gave-up") == 1


def test_a_stop_by_our_proxy_is_a_stop_and_is_not_retried():
    host = Pi()
    done = Run(host.argv, host.start() + host.fail('400 {"code": "unstuck_stopped"}'))
    assert (done.status, len(done.launches), journal()) == (3, 1, [])


def test_a_correction_that_was_never_sent_is_not_in_the_journal():
    host = Claude()
    done = Run(host.argv, host.start() + host.same_calls(4) + host.answer())
    assert (done.status, done.types, journal()) == (0, ["detected"], [])


def test_nor_is_one_that_a_backstop_overtook():
    host = Claude()
    done = Run(host.argv, [host.start() + host.same_calls(4), HANG], max_time_s=0.2)
    assert (done.status, journal()) == (3, [("stopped", "max_time")])


def test_a_retry_that_a_backstop_forbade_is_not_counted(tmp_path):
    host = Claude()
    command = claude(tmp_path, host.start() + host.fail("API Error: 429, try again in 10m"))
    assert b"No corrections or retries." in run("--max-time", "5m", *command).stderr


def test_a_stop_gives_the_line_that_would_allow_the_repeating(tmp_path):
    host, settings = Claude(), tmp_path / "unstuck.toml"
    command = claude(tmp_path, host.start() + host.same_calls(9) + host.answer())
    settings.write_text('may_repeat = ["make poll"]')
    line = re.search(r"put this in unstuck.toml: (.*make poll.*)", run(*command).stderr.decode())[1]
    assert "allowed" not in dict(journal())
    settings.write_text(line)
    assert run(*command).returncode == 0


def test_claude_codes_guess_about_a_404_is_retried_a_few_times():
    host = Claude()
    *records, result = host.start() + host.fail("There's an issue with the selected model (x).")
    done = Run(host.argv, [*records, result | {"api_error_status": 404}])
    assert (done.status, done.types) == (1, [*["retry"] * 3, "gave-up"])


@pytest.mark.parametrize(("looping", "status"), [("main", 3), ("subagent", 0)])
def test_a_stop_by_an_adapters_daemon_is_heard_unless_it_is_a_subagents(looping, status):
    reports = [("prompt", {"session": name, "text": "Fix it"}) for name in ("main", "subagent")]
    reports.append(("stream/delta", {"session": looping, "channel": "text", "text": "Once more. " * 900}))
    sent = lines([{"jsonrpc": "2.0", "method": method, "params": params} for method, params in reports])
    script = """"$0" serve --journal --set 'policy=["stop"]' > /dev/null"""
    assert run("sh", "-c", script, UNSTUCK, input=sent).returncode == status
    assert [type for type, _ in journal()] == ["stopped"]


@pytest.mark.parametrize("writer", [Claude, Pi])
def test_the_token_limit_stops_a_run_under_way(writer):
    host = writer()
    done = Run(host.argv, [host.start(), host.say("One."), 5, host.say("Two."), HANG], max_tokens=10)
    assert (done.rule, done.launches[0].ended_at, journal()) == ("max_tokens", 5, [("stopped", "max_tokens")])


@pytest.mark.parametrize(("every_s", "rule", "launches"), [(None, None, 1), (60, "max_tokens", 1)])
def test_a_total_that_comes_at_the_end_only_prevents_more_work(every_s, rule, launches):
    host = Gemini()
    done = Run(host.argv, [host.start(), host.answer(), 1], max_tokens=5, every_s=every_s)
    assert (done.rule, len(done.launches)) == (rule, launches)


def test_what_claude_codes_responses_understate_is_counted_at_the_end():
    host = Claude()
    records = [*host.start(), *host.say("Done."), host.end()[0] | {"usage": {"output_tokens": 500}}]
    assert "used 507 tokens" in Run(host.argv, records, max_tokens=99, every_s=60).events[-1].detection.reason


def test_a_stream_without_usage_is_named():
    host = Pi()
    done = Run(host.argv, host.start() + steps(host, 8) + host.end(), max_tokens=5)
    assert ["--max-tokens cannot hold" in event.message for event in done.events] == [True]


@pytest.mark.parametrize(
    ("command", "warning"),
    [(["true"], b"cannot hold unless"), (["true", *Gemini.argv], b"only when it ends")],
)
def test_a_token_limit_that_cannot_hold_is_said_at_the_start(command, warning):
    assert warning in run("--max-tokens", "5", *command).stderr.splitlines()[0]
