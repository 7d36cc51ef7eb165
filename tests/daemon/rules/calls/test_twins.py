"""Each kind of loop beside the healthy work that looks most like it."""

import json

import pytest

from tests.daemon.rules.calls.agent import (
    COMPACTION,
    NAMES,
    Step,
    each,
    edit,
    findings,
    fresh,
    grep,
    read,
    sh,
    source,
    stamp,
)

ASKS = ["Find", "Locate", "Track down", "Work out", "Identify", "Pin down", "Discover"]
ENDS = ["and report back", "and name the file", "then summarise", "and tell me", "quickly please"]
SHRUGS = ["No findings.", "I found nothing useful.", "Nothing to report, sorry.", "No results this time."]
BANNER = "treetool 2.1\nloading plugins\nreading input\nwriting output\nall done"


def brief(text, report):
    return Step("Task", {"description": text[:12], "prompt": text}, report)


def page(number, last):
    first = number % last * 5
    items = [{"id": stamp(n), "height": n} for n in range(first, first + 5)]
    body = json.dumps({"items": items, "page": number, "next_cursor": stamp(-number)})
    return Step("list_trees", {"cursor": stamp(1 - number)}, body)


def web_page(number, last):
    return sh(f"curl -s 'https://trees.example/list?page={number}'", source(number % last * 20, 20))


def write(path, content):
    return Step("write_file", {"file_path": path, "content": content}, f"Wrote {path}")


def job(result, **args):
    return Step("BashOutput", {"bash_id": "b1", **args}, result)


def codex(command, output, n, code=0):
    head = (
        f"Chunk ID: {stamp(n)[:6]}\nWall time: 0.{n + 11} seconds\nProcess exited with code {code}\nOutput:\n"
    )
    return Step("exec_command", {"cmd": command}, head + output)


def gemini(command, output, n, code=0):
    result = (
        f"Command: {command}\nDirectory: (root)\nOutput: {output or '(empty)'}\nError: (none)\n"
        f"Exit Code: {code}\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: {4100 + n * 17}"
    )
    return Step("run_shell_command", {"command": command, "description": NAMES[n % 24]}, result)


# name: (the rule that fires first, the loop, its healthy twin)
TWINS = {
    "timings": (
        "call_cycle",
        each(lambda n: sh("pytest", f"FAILED test_roots\n9 failed, 3 passed in {n * 7 % 10}.{n}s")),
        each(lambda n: sh("pytest", f"FAILED test_roots\n{20 - n} failed, {n} passed in 1.{n}s")),
    ),
    "timings throughout a long report": (
        "call_cycle",
        each(lambda n: sh("go test -v", "".join(f"--- PASS: Test{x} (0.{n}s)\n" for x in NAMES * 4))),
        each(
            lambda n: sh("go test -v", "".join(f"--- PASS: Test{x} (0.1s)\n" for x in NAMES * 4 + NAMES[:n]))
        ),
    ),
    "timestamps": (
        "call_cycle",
        each(lambda n: sh("./sync", f"2031-04-05T10:{n + 10}:07.{n}Z up to date")),
        each(lambda n: sh("./sync", f"2031-04-05T10:{n + 10}:07Z copied {NAMES[n]}")),
    ),
    "ids": (
        "call_cycle",
        each(lambda n: Step("deploy", {}, f"Rejected by policy (request_id=req_Zq{n * 31}Xk, {stamp(n)})")),
        each(lambda n: sh("openssl rand -hex 4", stamp(n))),
    ),
    "uuids": (
        "call_cycle",
        each(
            lambda n: Step(
                "sync", {}, f'{{"ok": true, "op": "{stamp(n)}-12ab-4{n:03}-9def-0000{stamp(-n)}"}}'
            )
        ),
        each(lambda n: Step("take", {}, "\n".join(f"order {stamp(n * 9 + i)}" for i in range(9)))),
    ),
    "a labelled counter": (
        "call_cycle",
        each(lambda n: sh("./push", f"Upload failed (attempt {n + 1} of 50)")),
        each(lambda n: sh("./push", f"Uploaded {n + 1} of 50")),
    ),
    "a bare counter": (
        "call_cycle",
        each(lambda n: Step("inbox", {}, f"[{n + 98}] no messages")),
        each(lambda n: sh("wc -l < export.csv", f"{n * 1200}")),
    ),
    "a number that matters": (
        "call_cycle",
        each(lambda n: sh("./lint", "Found 12 errors")),
        each(lambda n: sh("./lint --fix", f"Found {40 - n} errors")),
    ),
    "a cycle of eight": (
        "call_cycle",
        each(lambda n: sh(f"./check {NAMES[n % 8]}", f"{NAMES[n % 8]} is wilting"), 24),
        each(lambda n: sh(f"./check {NAMES[n % 8]}", f"{NAMES[n % 8]} is {n} m tall"), 48),
    ),
    "the same few calls in no order": (
        "no_progress",
        [sh(f"./check {NAMES[int(n)]}", f"{NAMES[int(n)]} is wilting") for n in "0120210102210"],
        each(lambda n: sh(f"./check {NAMES[n % 12]}", f"{NAMES[n % 12]} is fine"), 24),
    ),
    "one error under varied arguments": (
        "same_error",
        each(lambda n: Step("lookup", {"tree": NAMES[n]}, f"HTTP 403 Forbidden, ref {81234 + n * 977}")),
        each(lambda n: Step("lookup", {"tree": NAMES[n]}, f"{n} m tall" if n % 3 else "HTTP 404 Not Found")),
    ),
    "an error known only by its flag": (
        "same_error",
        each(lambda n: Step("holen", {"baum": NAMES[n]}, "Zugriff verweigert", error=True)),
        each(lambda n: Step("giessen", {"baum": NAMES[n]}, "Erledigt")),
    ),
    "an error that quotes the arguments": (
        "same_error",
        each(
            lambda n: sh(f"cp x /srv/{NAMES[n]}", f"cp: cannot create '/srv/{NAMES[n]}': Permission denied")
        ),
        each(lambda n: sh(f"./lint {NAMES[n]}.py", "0 errors, no failures")),
    ),
    "an edit that misses in ever new ways": (
        "lost_edits",
        each(lambda n: edit("a.py", NAMES[n], "x")._replace(result="String to replace not found in file.")),
        each(
            lambda n: edit("errors.go", NAMES[n], "x")._replace(result="The file /x/errors.go was updated.")
        ),
    ),
    "errors in turn, and in one parallel batch": (
        "same_error",
        each(lambda n: Step("fetch", {"url": NAMES[n]}, "Error: offline")),
        [each(lambda n: Step("fetch", {"url": NAMES[n]}, "Error: offline"), 8), read()],
    ),
    "errors, and tallies that mention them": (
        "same_error",
        each(lambda n: sh(f"./load part{n}.csv", "Error: table is locked")),
        each(lambda n: sh(f"./load part{n}.csv", f"{4000 + n * 37} rows loaded, {n * 7 % 5} rejected")),
    ),
    "one error after a compaction": (
        "same_error",
        [read(), COMPACTION, *each(lambda n: Step("lookup", {"tree": NAMES[n]}, f"Error #{n + 7}: revoked"))],
        [read(), COMPACTION, *each(lambda n: Step("lookup", {"tree": NAMES[n]}, "Watered."))],
    ),
    "guessing at paths": (
        "same_error",
        each(lambda n: sh(f"cat {NAMES[n]}.toml", f"cat: {NAMES[n]}.toml: No such file or directory"), 24),
        each(lambda n: sh(f"which {NAMES[n]}", f"{NAMES[n]} not found"), 10),
    ),
    "a failure that names a live state": (
        "call_cycle",
        each(lambda n: sh("pytest", "E assert 'pending' == 'paid'\nFAILED: timed out waiting for order")),
        each(lambda n: Step("results", {"job": 7}, "Error: job 7 is still running", error=True), 15),
    ),
    "a search with a timing": (
        "call_cycle",
        each(lambda n: Step("web_search", {"query": "oak"}, f"1. Oaks\n2. Acorns\n({n + 20} ms)")),
        each(lambda n: Step("claim", {}, f"Processed job {n} of 40")),
    ),
    "a read counter": (
        "reread",
        each(lambda n: read()._replace(result=f"{source(1, 9)}\n(opened {n + 1} times)")),
        each(lambda n: read()._replace(result=f"{source(1, 9)}\n({n * 140} rows done)")),
    ),
    "a scrolling screen": (
        "call_cycle",
        each(lambda n: sh("./screen", "\n".join((NAMES * 2)[n % 24 : n % 24 + 24]))),
        each(lambda n: sh("./fell-one", "\n".join(NAMES[n:]))),
    ),
    "a large result saved under a new name": (
        "call_cycle",
        each(lambda n: sh("./dump", f"Saved to /home/a/.host/out/b{NAMES[n]}7k2q.txt\n{source(1, 30)}")),
        each(lambda n: sh("./dump", f"Saved to /home/a/.host/out/b{NAMES[n]}7k2q.txt\n{source(n, 30)}")),
    ),
    "a screenful in which only numbers move": (
        "stale_calls",
        each(lambda n: sh("./restart", f"{source(1, 50)}\nworker {n * 37} bound\n{BANNER}")),
        each(lambda n: [edit("a.py", str(n), str(n + 1)), *[sh(f"./{it}", source(n, 50)) for it in "ab"]]),
    ),
    "a script under a new number": (
        "stale_calls",
        each(lambda n: [write(f"try{n}.py", "print(sap())"), sh(f"python try{n}.py", f"try{n}.py: None")]),
        each(lambda n: sh(f"python load.py part{n}.csv", BANNER)),
    ),
    "a number that wanders among old values": (
        "stale_calls",
        each(lambda n: sh(f"./sync {NAMES[n % 3]}", f"synced {30 + n * 7 % 11} trees"), 40),
        each(lambda n: sh(f"./sync {NAMES[n // 14]}", f"{14 - n % 14} trees to go"), 40),
    ),
    "other work that a live job refuses": (
        "same_error",
        each(lambda n: sh(f"./{NAMES[n % 4]}", "Error: the last command is still running"), 30),
        each(lambda n: sh(f"./{NAMES[n % 2]}", "Error: the last command is still running"), 19),
    ),
    "a failure between the steps of a search": (
        "returning_failure",
        each(lambda n: [sh("./repro", "FAIL", error=True), fresh(n)], 14),
        each(lambda n: [sh("./repro", "FAIL", error=True), sh("git bisect bad", f"Now at {NAMES[n]}")], 13),
    ),
    "a failure between changes of plan": (
        "returning_failure",
        each(lambda n: [Step("todo_write", {"todos": [NAMES[n]]}, "Saved."), sh("make", "Error 2")], 7),
        each(lambda n: [edit("a.py", NAMES[n], "x"), sh("make", "Error 2")], 7),
    ),
    "a routine for each step of a series": (
        "stale_calls",
        each(lambda n: [read(f"{NAMES[n]}.py"), sh("git pull", "Up to date."), sh("git gc"), sh("./lint")]),
        each(lambda n: [sh(f"cd src/{NAMES[n]}"), sh("git pull", "Up to date."), sh("git gc"), sh("./lint")]),
    ),
    "a count of tries in Chinese": (
        "call_cycle",
        each(lambda n: sh("./connect", f"密码验证失败（第{n + 1}次）", error=True)),
        each(lambda n: sh("./connect", f"还剩{900 - 7 * n}个错误", error=True)),
    ),
    "a walk": (
        "call_cycle",
        each(lambda n: Step("step", {"way": "east"}, "You are at (1, 0). Nothing here.")),
        each(lambda n: Step("step", {"way": "east"}, f"You are at ({n}, 0). Nothing here.")),
    ),
    "a request under a new number": (
        "stale_calls",
        each(lambda n: Step("fetch", {"url": f"/trees?try={n}"}, source(1, 20))),
        each(lambda n: Step("fetch", {"url": f"/trees/{n}"}, source(n, 20))),
    ),
    "an answer that only echoes the call's number": (
        "stale_calls",
        each(lambda n: sh(f"cat part{n}.csv", f"part{n}\n{BANNER * 3}")),
        each(lambda n: sh(f"cat part{n}.csv", f"order_{n + 500}\n{BANNER * 3}")),
    ),
    "a failure that returns between other calls": (
        "returning_failure",
        each(lambda n: [sh("make", "Error 2"), sh(f"./check {NAMES[n]}", f"{n} m")]),
        each(lambda n: [sh("make", "built"), sh(f"./check {NAMES[n]}", f"{n} m")]),
    ),
    "edits that all get one long verdict": (
        "stale_calls",
        each(lambda n: edit("a.py", NAMES[n], "x")._replace(result=source(1, 30))),
        each(lambda n: edit("a.py", NAMES[n], "x")._replace(result=source(1, 30), error=False)),
    ),
    "edits that the view does not show": (
        "lost_edits",
        each(lambda n: [sh(f"sed -i s/{NAMES[n]}/x/ a.py"), sh("cat a.py", source(1, 9))]),
        each(lambda n: [sh(f"sed -i s/{NAMES[n]}/x/ a.py"), sh("cat a.py", source(n, 9))]),
    ),
    "the agent's own script prints the same": (
        "futile_edits",
        [
            write("see.py", "x"),
            *each(lambda n: [edit("a.py", NAMES[n], "x"), sh("python see.py", "sap: nan")]),
        ],
        [write("see.py", "x"), *each(lambda n: [edit("a.py", NAMES[n], "x"), sh("python see.py", "4 pass")])],
    ),
    "an id that was asked for": (
        "call_cycle",
        each(lambda n: sh("./step", f"at ab{stamp(n)}\n1 failed")),
        each(lambda n: sh("./step", f"ab{stamp(n)}\n1 failed")),
    ),
    "a countdown": (
        "call_cycle",
        each(lambda n: sh("./login", f"Locked, opens in {300 + n % 2 * 9}s", error=True)),
        each(lambda n: sh("./login", f"Gesperrt, noch {9 - n // 3}m {50 - n % 3 * 20}s", error=True)),
    ),
    "a timing that is being tuned": (
        "no_progress",
        each(lambda n: sh("./solve" + " -x" * n, "solved in 7.5s")),
        each(lambda n: sh("./solve" + " -x" * n, f"solved in 7.{40 - n}s")),
    ),
    "words of failure in a batch": (
        "same_error",
        each(lambda n: sh(f"./fix {NAMES[n]}.py", "fix: cannot start")),
        each(lambda n: sh(f"./fix {NAMES[n]}.py", "sh: warning: cannot set locale\nFixed 1 error")),
    ),
    "paging past the end": (
        "no_progress",
        each(lambda n: Step("list_trees", {"page": n}, "[]")),
        each(lambda n: Step("ocr", {"page": n}, "Saved.")),
    ),
    "passes over a file": (
        "paging_wrap",
        each(lambda n: read("big.py", 1 + n % 12 * 100, 100 - n // 12), 40),
        each(lambda n: [*each(lambda i: read("big.py", 1 + i * 40), 11), edit("big.py", f"x{n}", "y")], 5),
    ),
    "tinkering": (
        "no_progress",
        each(lambda n: sh("ls -d roots" + " | sort" * n)),
        each(lambda n: sh(f"ls -A {NAMES[n]}")),
    ),
    "a query reworded": (
        "no_progress",
        each(lambda n: Step("sql", {"query": "SELECT a FROM t WHERE b" + " AND b" * n}, "[]")),
        each(lambda n: Step("sql", {"query": f"SELECT a FROM t WHERE b = {n // 4} AND c = {n % 4}"}, "[]")),
    ),
    "edits that undo each other": (
        "edit_undo",
        each(lambda n: [edit("a.py", *["floor", "ceil"][:: (-1) ** n]), read(f"{NAMES[n]}.py")]),
        each(lambda n: [edit("a.py", f"depth = {n}", f"depth = {n + 1}"), read(f"{NAMES[n]}.py")]),
    ),
    "a file rewritten to and fro": (
        "edit_undo",
        each(lambda n: [write("a.ini", f"mode={n % 2}"), sh("make", f"Error: {NAMES[n]} clashes")]),
        each(lambda n: [write("a.ini", f"mode={n % 2}"), sh(f"./bench {NAMES[n // 2]}", f"score {n * 13}")]),
    ),
    "edits that change nothing in the failure": (
        "futile_edits",
        each(lambda n: [edit("a.py", NAMES[n], NAMES[n + 1]), sh("pytest", "FAILED test_roots")]),
        each(lambda n: [edit(f"{NAMES[n]}.py", "old_api", "new_api"), sh("mypy", "error: stopping early")]),
    ),
    "edit and test": (
        "call_cycle",
        each(lambda n: [edit("a.py", "x", "y"), sh("pytest", "FAILED test_roots")]),
        each(lambda n: [edit("a.py", NAMES[n], NAMES[n + 1]), sh("pytest", f"31 passed in 0.{n}s")]),
    ),
    "paging through a file": (
        "paging_wrap",
        [read("big.py", 1, 200), *each(lambda n: read("big.py", 1 + n % 5 * 35 + n // 5 * 4))],
        each(lambda n: read("big.py", 1 + n * 20)),
    ),
    "paging by cursor": ("paging_wrap", each(lambda n: page(n, 4)), each(lambda n: page(n, 99))),
    "paging by URL": ("paging_wrap", each(lambda n: web_page(n, 4)), each(lambda n: web_page(n, 99))),
    "a page number that is ignored": (
        "reread",
        each(lambda n: web_page(n, 1)),
        each(lambda n: sh(f"cat {NAMES[n]}/LICENSE", source(1, 20))),
    ),
    "re-reading": (
        "reread",
        each(lambda n: [read("spec.md"), sh(f"./check {NAMES[n]}", f"{n} m")]),
        each(lambda n: [read("spec.md"), write(f"{NAMES[n]}.py", f"height = {n}")]),
    ),
    "a whole file, then its parts": (
        "reread",
        each(lambda n: sh(f"sed -n '{1 + n % 3},{60 + n % 2}p' a.py", source(1 + n % 3, 58))),
        [read("a.py", 1, 400), *each(lambda n: read("a.py", 1 + n * 30, 30), 12)],
    ),
    "calls that do nothing": (
        "idle_calls",
        each(lambda n: sh(["true", f"echo '{NAMES[n]}'", ":", "sleep 0", f"# {n}"][n % 5])),
        each(lambda n: sh(f"echo '{NAMES[n]}' >> trees.txt")),
    ),
    "printing a literal": (
        "idle_calls",
        each(lambda n: Step("python", {"code": f"print('step {n}')"}, f"step {n}")),
        each(lambda n: Step("python", {"code": f"plant({n})"}, "")),
    ),
    "a numbered echo": (
        "idle_calls",
        each(lambda n: codex(f"echo check{n}", f"check{n}", n)),
        each(lambda n: codex(f"mkdir plot{n}", "", n)),
    ),
    "the same banner": (
        "call_cycle",
        each(lambda n: gemini("treetool oak.csv", BANNER, n)),
        each(lambda n: gemini(f"treetool {NAMES[n]}.csv", BANNER, n)),
    ),
    "polling a job": (
        "call_cycle",
        each(lambda n: job("<status>completed</status>\n<exit_code>0</exit_code>")),
        each(lambda n: job("<status>running</status>"), 15),
    ),
    "sleeping, then polling": (
        "call_cycle",
        each(lambda n: [sh("sleep 30"), job("Process has exited. No new output.")], 9),
        each(lambda n: [sh("sleep 30"), job("No new output.")], 9),
    ),
    "polling a pipeline": (
        "call_cycle",
        each(lambda n: sh("gh run view 7", "status: completed\nconclusion: failure")),
        each(lambda n: sh("gh run view 7", f"lint completed\ntests in_progress {n}m3s"), 15),
    ),
    "polling a process": (
        "call_cycle",
        each(lambda n: sh("kill -0 77", "kill: (77) - No such process")),
        each(lambda n: sh("ps -p 77", "PID TTY CMD\n77 ? make"), 15),
    ),
    "a log that stands still": (
        "reread",
        each(lambda n: codex("cat notes.txt", "step one", n)),
        each(lambda n: [codex("sleep 60", "", n), codex("cat build.txt", "step one", n)], 9),
    ),
    "a server that does not answer": (
        "call_cycle",
        each(lambda n: sh("curl localhost:81", "curl: (7) Connection refused")),
        each(lambda n: sh("sleep 5; curl localhost:81", "curl: (7) Connection refused"), 12),
    ),
    "a word that only sounds alive": (
        "call_cycle",
        each(lambda n: sh("cargo test", "running 5 tests\ntest result: ok. 5 passed")),
        each(lambda n: sh("kubectl get pod web", f"web   0/1   ContainerCreating   0   {n}s"), 15),
    ),
    "the same brief": (
        "no_progress",
        each(lambda n: brief(f"{ASKS[n % 7]} where sap is metered {ENDS[n % 5]}", SHRUGS[n % 4])),
        each(lambda n: brief(f"Audit the {NAMES[n]} module and report back", "No findings.")),
    ),
    "the very same brief": (
        "call_cycle",
        each(lambda n: brief("Fix the build", f"Agent {stamp(n)} started.")),
        each(lambda n: brief("Fix the next warning", f"I mended the one in {NAMES[n]}.")),
    ),
    "scrolling": (
        "call_cycle",
        each(lambda n: Step("press_key", {"key": "PageDown"}, "OK", text="Further down.")),
        each(lambda n: Step("press_key", {"key": "PageDown"}, "OK", text=f"This shows the {NAMES[n]}.")),
    ),
    "compaction": (
        "compaction_loop",
        each(lambda n: [read("a.md"), read("b.md"), COMPACTION]),
        each(lambda n: [read("a.md"), read("b.md"), write(f"{NAMES[n]}.py", "x"), COMPACTION]),
    ),
    "searching": (
        "search_spiral",
        each(lambda n: grep("sap_meter", NAMES[n])),
        each(lambda n: grep("sap_meter", NAMES[n], f"{NAMES[n]}/a.py:3: sap_meter()")),
    ),
    "an exit code that only means no": (
        "same_error",
        each(lambda n: sh(f"grep {NAMES[n]} a.py", "grep: a.py: Permission denied\nExit code 2", error=True)),
        each(lambda n: sh(f"grep {NAMES[n]} a.py", "(no output)\n\nCommand exited with code 1", error=True)),
    ),
    "searching in the shell": (
        "search_spiral",
        each(lambda n: sh(f"cd /repo && grep -rn -A 2 'sap meter' {NAMES[n]} | head")),
        each(lambda n: sh(f"cd /repo && grep -rn -A 2 '{NAMES[n]}' src | head")),
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_the_loop_is_corrected(name):
    kind, loop, _ = TWINS[name]
    assert [it[1:] for it in findings(loop)[:1]] == [(kind, "correct")]


@pytest.mark.parametrize("name", TWINS)
def test_the_healthy_twin_is_left_alone(name):
    assert findings(TWINS[name][2]) == []


@pytest.mark.parametrize("name", TWINS)
def test_a_host_that_marks_no_turns_gets_the_same_verdicts(name):
    _, loop, healthy = TWINS[name]
    assert findings(loop, marks_turns=False)
    if name != "scrolling":  # only the model's words tell that twin apart
        assert findings(healthy, marks_turns=False) == []


@pytest.mark.parametrize("name", TWINS)
def test_the_rule_can_be_switched_off(name):
    kind, loop, _ = TWINS[name]
    assert kind not in [it.kind for it in findings(loop, **{f"detect_{kind}": False})]
