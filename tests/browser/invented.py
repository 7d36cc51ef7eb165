"""Invented sessions, and the page that `unstuck scan` makes of them."""

import json
import os
import subprocess
import sys
from datetime import datetime, timedelta

MODULES = ["cart", "coupon", "invoice", "ledger", "refund", "shipping", "tax", "totals", "wallet"]
DOUBT = (
    "The offset must come from the user's profile. But the profile is loaded after the parser runs. "
    "So the parser has to take the offset as an argument. Wait, let me think again. "
)


class Session:
    def __init__(self, name, task):
        self.name, self.messages = name, [{"role": "user", "content": task}]

    def say(self, **fields):
        usage = {"prompt_tokens": 9000 + 410 * len(self.messages), "completion_tokens": 130}
        self.messages.append({"role": "assistant", "usage": usage, **fields})
        return self

    def call(self, name, args, result, times=1):
        for _ in range(times):
            self.call_together((name, args, result))
        return self

    def call_together(self, *calls):
        ids = [f"c{len(self.messages)}-{position}" for position in range(len(calls))]
        functions = [{"name": name, "arguments": json.dumps(args)} for name, args, _ in calls]
        self.say(tool_calls=[{"id": id, "function": it} for id, it in zip(ids, functions, strict=True)])
        for id, (_, _, result) in zip(ids, calls, strict=True):
            self.messages.append({"role": "tool", "tool_call_id": id, "content": result})
        return self

    def explore(self, count):
        for module in MODULES[:count]:
            source = f"class {module.title()}:\n    def load_{module}(self):\n        return {module}_table"
            self.call("read", {"path": f"shop/{module}.py"}, source)
        return self

    def as_line(self):
        return json.dumps({"id": self.name, "messages": self.messages})

    def as_saved_by(self, host, began):
        """The text of Claude Code's or Pi's file."""
        start = datetime.fromisoformat(began)
        records = [{"type": "session", "version": 3, "id": self.name, "cwd": "/shop"}] if host == "pi" else []
        for at, message in enumerate(self.messages):
            record = (_pi_record if host == "pi" else _claude_record)(message, at, self.name)
            records.append(record | {"timestamp": f"{(start + timedelta(seconds=9 * at)).isoformat()}Z"})
        return "".join(json.dumps(record) + "\n" for record in records)


def _blocks(message, call_type, args_key):
    blocks = [{"type": "thinking", "thinking": message.get("reasoning_content", "")}]
    blocks.append({"type": "text", "text": message.get("content", "")})
    for call in message.get("tool_calls", []):
        name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
        blocks.append({"type": call_type, "id": call["id"], "name": name, args_key: args})
    return blocks


def _claude_record(message, at, session):
    if message["role"] == "assistant":
        read, written = message["usage"].values()
        usage = {"input_tokens": read, "output_tokens": written}
        message = {"role": "assistant", "id": f"m{at}", "content": _blocks(message, "tool_use", "input")}
        message["usage"] = usage
    elif message["role"] == "tool":
        result = {
            "type": "tool_result",
            "tool_use_id": message["tool_call_id"],
            "content": message["content"],
        }
        message = {"role": "user", "content": [result]}
    links = {"uuid": f"u{at}", "parentUuid": f"u{at - 1}" if at else None}
    return {"type": message["role"], "sessionId": session, "message": message, **links}


def _pi_record(message, at, _session):
    if message["role"] == "assistant":
        usage = dict(zip(("input", "output"), message["usage"].values(), strict=True))
        message = {"role": "assistant", "content": _blocks(message, "toolCall", "arguments"), "usage": usage}
    elif message["role"] == "tool":
        message = {"role": "toolResult", "toolCallId": message["tool_call_id"], "content": message["content"]}
    return {"type": "message", "id": f"u{at}", "parentId": f"u{at - 1}" if at else None, "message": message}


def _pytest_output():
    frames = "".join(f"shop/{module}.py:{len(module) * 7}: in load_{module}\n" for module in MODULES * 3)
    error = "E   sqlite3.OperationalError: no such table: coupon_rules"
    return f"collected 1 item\n{frames}{error}\n1 failed in 0.41s"


def week():
    """File names and their text: four loops among healthy work."""
    rounding = Session("3f9c2a71", "Refunds are a cent short. Fix that.").explore(9)
    edit = {"path": "shop/refund.py", "old": "round(total, 2)", "new": "total.quantize(CENT)"}
    rounding.call("edit", edit, "Error: the text to replace was not found in shop/refund.py", times=11)
    dates = Session("b04e77d5", "Delivery dates are a day off in Auckland.").explore(6)
    dates.say(reasoning_content="The test parses a date with no zone, so UTC is assumed. " + DOUBT * 40)
    coupons = Session("81d6c0e9", "Make the coupon tests pass again.").explore(7)
    for flags in ["-x --nf", "-x --lf", "-x --ff"] * 7:
        coupons.call("bash", {"command": f"pytest tests/test_coupon.py {flags}"}, _pytest_output())
    docker = Session("5ac1f3b8", "Start the staging database.")
    docker.call(
        "bash", {"command": "docker compose up -d db"}, "Error: port 5432 is already allocated", times=4
    )
    docker.explore(9).say(content="It now runs on port 5433.")
    files = {
        "a.jsonl": docker.as_saved_by("pi", "2026-03-06T16:05"),
        "b.jsonl": rounding.as_saved_by("claude-code", "2026-03-03T23:12"),
        "c.jsonl": dates.as_saved_by("pi", "2026-03-02T09:47"),
        "d.jsonl": coupons.as_saved_by("claude-code", "2026-03-05T01:30"),
    }
    for name in MODULES:
        healthy = Session(f"document-{name}", f"Document {name}.").explore(4).say(content="Done.")
        files[f"{name}.jsonl"] = healthy.as_saved_by("claude-code", "2026-03-04T10:00")
    return files


def write_page(folder, files, *flags):
    (folder / "sessions").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / "sessions" / name).write_text(text)
    command = [sys.executable, "-m", "unstuck_clients", "scan", "--html", "report.html", *flags, "sessions"]
    environment = os.environ | {"XDG_CONFIG_HOME": str(folder), "TZ": "UTC"}
    scan = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert scan.returncode in (0, 1), scan.stderr
    return folder / "report.html"
