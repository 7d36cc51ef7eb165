"""A marker planted in every kind of text turns up in no event, log line or retained state."""

import gc
import json
import subprocess
import types

from tests.daemon.server.harness import Bench
from tests.support import LOOP, UNSTUCK, fresh_prose, message

MARKER = "zebrafish"
TEXT = f"The {MARKER} is in src/{MARKER}.py, said {MARKER}-7. "


def traffic():
    def report(method, **params):
        return message(method, session="s", **params)

    args = {MARKER: TEXT, "path": f"src/{MARKER}.py", "command": f"grep {MARKER} src", "pattern": MARKER}
    yield message("initialize", capabilities={"retry": True}, settings={"policy": ["correct"]})
    yield report("prompt", text=TEXT)
    yield report("prompt", text=TEXT, origin=MARKER)
    yield message(MARKER)
    yield message("error/classify", message=TEXT)
    for channel in ("thinking", "text", "tool_args"):
        yield report("stream/delta", channel=channel, text=(TEXT + LOOP[:80]) * 300)
        yield report("stream/end")
    for name in ("bash", "read", "grep", "edit"):
        for _ in range(6):
            yield report("stream/delta", channel="thinking", text=TEXT * 3)
            yield report("tool/result", name=name, args=args, result=TEXT, error=name == "edit")
            yield report("turn/end")
    for end in ({"outcome": TEXT}, {"error": f"Invalid API key {TEXT}"}, {"error": TEXT}):
        for _ in range(5):
            yield report("prompt", text="continue")
            yield report("run/end", actions=[{"name": "bash", "args": args}], **end)
    yield report("prompt", text=f"Now find the other {MARKER}.")
    yield report("tool/result", name="bash", args=args, result=TEXT)
    # Only the last few hundred bytes of a response under way may be held as text.
    for channel in ("thinking", "text", "tool_args"):
        yield report("stream/delta", channel=channel, text=TEXT + fresh_prose(200))


def texts_reachable_from(root):
    seen, stack = set(), [root]
    while stack:
        item = stack.pop()
        if id(item) in seen or isinstance(item, type | types.ModuleType | types.FunctionType):
            continue
        seen.add(id(item))
        if isinstance(item, str | bytes | bytearray):
            yield repr(item).lower()
        stack += [*item, *item.values()] if isinstance(item, dict) else gc.get_referents(item)


def retained(bench):
    return [text for text in texts_reachable_from(bench.hub) if MARKER in text]


def test_no_event_or_log_line_holds_text():
    lines = "".join(json.dumps(item) + "\n" for item in traffic())
    done = subprocess.run(
        [UNSTUCK, "serve", "--verbose"], input=lines, capture_output=True, text=True, check=True
    )
    assert done.stdout.count('"corrected"') >= 8
    assert '"detected"' in done.stderr
    assert "notification refused" in done.stderr
    assert MARKER not in (done.stdout + done.stderr).lower()


def test_no_text_is_retained_but_the_rounds_instruction_and_the_checkpoint():
    bench = Bench()
    for item in traffic():
        bench.write(item)
        if item["method"] in ("stream/end", "turn/end", "run/end"):
            assert retained(bench) == []
    assert retained(bench) == []
    bench.send("rounds/start", session="s", text=TEXT)
    bench.send("checkpoint/record", session="s", level=MARKER, scope="b", state="c", next="d")
    assert len(retained(bench)) == 2
