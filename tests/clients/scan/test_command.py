import gzip
import json
import os
from pathlib import Path

import pytest

from tests.clients.transcripts import samples
from tests.clients.transcripts.samples import SPIRAL, lines, openai, openai_messages
from unstuck.session.session import Session


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_counts_messages_with_the_system_message(scan):
    result = scan("--json", write("a.json", openai(4)))
    (row,) = rows(result)
    (detection,) = row.pop("detections")
    assert "4" in detection.pop("reason")
    assert row == {"file": "a.json", "run": 0, "steps": 11}
    assert detection == {"kind": "call_cycle", "step": 9, "action": "correct", "chars": 0, "onset": 3}
    assert (result.exit_code, result.stderr) == (1, "")


def test_chars_is_how_much_of_the_channel_was_read(scan):
    def detections(thinking):
        messages = [
            *openai_messages(1),
            {"role": "assistant", "content": "Hm.", "reasoning_content": thinking},
        ]
        return rows(scan("--json", "-", input=json.dumps(messages)))[0]["detections"]

    (found,) = detections(SPIRAL)
    assert found["step"] == 5
    assert 0 < found["chars"] < len(SPIRAL) / 2
    assert detections(SPIRAL[: found["chars"] + 1]) == [found]


def test_a_healthy_run_exits_with_0(scan):
    result = scan(write("a.json", openai(2)))
    assert (result.exit_code, result.stdout) == (0, "Scanned 1 run (7 steps) in 1 file: no loops.\n")


def test_a_run_is_named_by_its_id_or_else_its_position(scan):
    run = {"messages": openai_messages(1)}
    text = lines([run | {"id": "first"}, run]) + '\n{"messages": oops}\n' + lines([run, run | {"id": 0}])
    result = scan("--json", "-", input=gzip.compress(text.encode()))
    assert [(row["file"], row["run"]) for row in rows(result)] == [
        ("-", "first"),
        ("-", 1),
        ("-", 3),
        ("-", 0),
    ]
    assert result.stderr == "unstuck: -: line 4: it is not valid JSON (Expecting value at column 14)\n"
    assert result.exit_code == 2


def test_unreadable_files_are_named_and_the_others_scanned(scan):
    Path("empty").mkdir()
    header_only = write("b.jsonl", lines([{"type": "session_meta", "payload": {}}]))
    paths = [
        "missing.json",
        "",
        write("a.json", "not JSON"),
        header_only,
        "empty",
        write("c.json", openai(4)),
    ]
    result = scan("--json", *paths)
    assert [row["file"] for row in rows(result)] == ["c.json"]
    assert result.stderr.splitlines() == [
        "unstuck: missing.json: No such file or directory",
        "unstuck: : No such file or directory",
        "unstuck: a.json: it is not JSON: it opens with 'not'",
        "unstuck: b.jsonl: no steps found: it holds no prompt, response or tool result",
        "unstuck: empty: no steps found: the folder holds no files",
    ]
    assert result.exit_code == 2


def test_a_session_still_being_written_is_no_trouble(scan):
    result = scan(write("a.jsonl", samples.FORMATS["pi"](2) + '{"type": "mess'))
    assert (result.exit_code, result.stderr) == (
        0,
        "unstuck: a.jsonl: line 8, the last, is cut off and was left out\n",
    )


def test_a_run_in_which_only_prompts_were_understood_says_so(scan):
    result = scan("-", input=samples.FORMATS["claude-code"](0).replace('"assistant"', '"renamed"'))
    assert result.stderr.startswith("unstuck: -: run s1: no response or tool result was found")


def test_a_flood_of_bad_lines_is_summed_up(scan):
    result = scan("-", input=lines([{"messages": openai_messages(1)}]) + "{oops}\n" * 50)
    assert result.stderr.splitlines()[10:] == ["unstuck: -: and 40 more problems"]
    result = scan("-", input=lines([{"messages": openai_messages(1)}]) + "{oops}\n" * 11)
    assert result.stderr.splitlines()[10:] == ["unstuck: -: and 1 more problem"]


@pytest.mark.parametrize(("damaged", "others"), [(2, "is 1 more line"), (3, "are 2 more lines")])
def test_the_damaged_lines_of_a_log_are_counted(scan, damaged, others):
    result = scan("-", input=samples.FORMATS["pi"](2) + "{oops}\n" * damaged)
    assert result.stderr.endswith(f", nor {others} readable; the rest was scanned\n")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes and links in the file system")
def test_a_folder_is_walked_in_order_and_only_transcripts_are_read(scan):
    for name in ("logs/b.json", "logs/a/deep/no-suffix", "logs/c.txt"):
        write(name, openai(1))
    for name in ("logs/notes.md", "logs/a/tool-results/output.txt"):
        write(name, SPIRAL)
    write("logs/agent-1.meta.json", "{}")
    os.mkfifo("logs/pipe.jsonl")
    Path("logs/a/up").symlink_to("..")
    Path("logs/self").symlink_to("self")
    result = scan("--json", "logs")
    assert [row["file"] for row in rows(result)] == ["logs/a/deep/no-suffix", "logs/b.json", "logs/c.txt"]
    assert (result.exit_code, result.stderr) == (0, "")
    assert "Passed over 4 other files" in scan("logs").stdout
    assert scan("logs/notes.md").exit_code == 1


def test_a_folder_without_transcripts_is_not_clean(scan):
    result = scan("--json", str(Path(write("logs/notes.md", "Hello.")).parent))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "no steps found" in result.stderr


def test_flags_go_over_the_settings_files(scan):
    write("a.json", openai(4))
    write("unstuck.toml", 'policy = ["stop"]')

    def outcome(*flags):
        result = scan("--json", *flags, "a.json")
        return result.exit_code, [found["action"] for row in rows(result) for found in row["detections"]]

    assert outcome() == (1, ["stop"])
    assert outcome("--set", "watch_only=true") == (0, ["notify"])
    assert outcome("--set", "no_such_setting=1") == (2, [])


@pytest.mark.parametrize(
    ("settings", "warning"),
    [("policy = 7", "was ignored"), ("enabled = false", "off"), ("watch_only = true", "notices")],
)
def test_settings_that_change_the_meaning_of_a_scan_are_mentioned(scan, settings, warning):
    write("unstuck.toml", settings)
    assert warning in scan(write("a.json", openai(1))).stderr


def test_text_from_files_cannot_steer_the_terminal(scan):
    hostile = "\x1b]0;title\x07\x9b2J\r\n\u202e[bold]\ud800"
    run = {"id": hostile, "messages": openai_messages(4)}
    result = scan(write("\x1b[31m.json", json.dumps(run)), "\x1b[2Jmissing")
    assert r"\x1b[31m.json, run \x1b]0;title\x07\x9b2J\r\n\u202e[bold]\ud800" in result.stdout
    assert r"\x1b[2Jmissing" in result.stderr
    assert rows(scan("--json", "-", input=json.dumps(run)))[0]["run"] == hostile


def test_a_fault_in_one_run_costs_only_that_run(scan, monkeypatch):
    handle = Session.handle

    def fail_on_poison(self, report, now):
        if getattr(report, "text", "") == "poison":
            raise KeyError(report.text)
        return handle(self, report, now)

    monkeypatch.setattr(Session, "handle", fail_on_poison)
    runs = [{"messages": [{"role": "user", "content": text}]} for text in ("poison", "fine")]
    result = scan("--json", "-", input=lines(runs))
    assert ([row["run"] for row in rows(result)], result.exit_code) == ([1], 2)
    assert "KeyError" in result.stderr and "poison\n" not in result.stderr


@pytest.mark.parametrize("page", ["a.json", "missing/page.html", "."])
def test_a_page_that_cannot_be_written_is_refused_at_once(scan, page):
    result = scan("--html", page, write("a.json", openai(4)))
    assert (result.exit_code, result.stdout) == (2, "")
    assert Path("a.json").read_text() == openai(4)


def test_the_page_goes_with_either_output_and_escapes_what_it_quotes(scan):
    run = json.dumps({"id": "<i>\ud800", "messages": openai_messages(4)}).replace("Stop.", "<script>")
    result = scan("--json", "--html", "page.html", "-", input=run)
    page = Path("page.html").read_text(encoding="utf-8")
    assert len(rows(result)) == 1
    assert "1 of 1 run looped" in page and r"&lt;i&gt;\ud800" in page
    assert page.count("<script>") == 1 and "&lt;script&gt;" in page
