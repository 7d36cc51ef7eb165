"""The real program: its workers, its pipes and its terminal."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.transcripts.samples import lines, openai_messages
from unstuck.for_clients import Config
from unstuck_clients.routes.scan.paths import find_files
from unstuck_clients.routes.scan.pool import map_in_order
from unstuck_clients.routes.scan.scanner import scan_files

SCAN = [sys.executable, "-P", "-m", "unstuck_clients", "scan"]


@pytest.fixture
def many_runs():
    runs = ({"messages": openai_messages(n % 6), "padding": "x" * 20_000} for n in range(72))
    Path("runs.jsonl").write_text(lines(runs))
    return "runs.jsonl"


def test_workers_give_what_one_process_gives_and_import_nothing_from_the_folder(many_runs, monkeypatch):
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    Path("multiprocessing.py").write_text("raise SystemExit('imported from the working folder')")
    files = list(find_files([many_runs, "missing", many_runs]))
    alone, shared = (list(scan_files(files, Config(), workers=n, with_timelines=True)) for n in (1, 2))
    assert shared == alone
    assert [(verdict.run, verdict.looped) for verdict in shared[:72]] == [(n, n % 6 >= 4) for n in range(72)]


def test_work_is_taken_no_faster_than_it_is_done():
    taken = []
    tasks = ((taken.append(n) or n, 100_000_000) for n in range(50))
    ahead = [len(taken) - done for done in map_in_order(abs, tasks, workers=2)]
    assert len(ahead) == 50
    assert max(ahead) <= 3


def test_a_closed_pipe_ends_quietly(many_runs):
    reader, writer = os.pipe()
    os.close(reader)
    scan = subprocess.run([*SCAN, "--json", many_runs], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (scan.returncode, scan.stderr) == (0, b"")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_long_job_shows_progress_on_a_terminal_and_keeps_stdout_clean(many_runs):
    screen, terminal = os.openpty()
    with Path("out").open("w") as out:
        scan = subprocess.Popen(
            [*SCAN, "--json", many_runs], stdout=out, stderr=terminal, env=os.environ | {"TERM": "xterm"}
        )
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as output, contextlib.suppress(OSError):
        while chunk := output.read(4096):
            shown += chunk
    assert scan.wait() == 1
    assert b"Scanning" in shown and b"MB" in shown
    assert [json.loads(line)["run"] for line in Path("out").read_text().splitlines()] == list(range(72))
