"""Draws docs/report.png from a few invented sessions: `make picture`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch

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

    def call(self, name, args, result):
        call = {"id": f"c{len(self.messages)}", "function": {"name": name, "arguments": json.dumps(args)}}
        self.say(tool_calls=[call])
        self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        return self

    def explore(self, count):
        for module in MODULES[:count]:
            source = f"class {module.title()}:\n    def load_{module}(self):\n        return {module}_table"
            self.call("read", {"path": f"shop/{module}.py"}, source)
        return self


def sessions():
    rounding = Session("fix-refund-rounding", "Refunds are a cent short. Fix that.").explore(9)
    for _ in range(11):
        edit = {"path": "shop/refund.py", "old": "round(total, 2)", "new": "total.quantize(CENT)"}
        rounding.call("edit", edit, "Error: the text to replace was not found in shop/refund.py")
    dates = Session("parse-delivery-dates", "Delivery dates are a day off in Auckland.").explore(6)
    dates.say(
        reasoning_content="The failing test parses a date with no zone, so UTC is assumed. " + DOUBT * 70
    )
    healthy = [
        Session(f"document-{name}", f"Document {name}.").explore(4).say(content="Done.") for name in MODULES
    ]
    return [rounding, dates, *healthy]


def write_page(folder, runs, name="sessions.jsonl"):
    lines = (json.dumps({"id": session.name, "messages": session.messages}) for session in runs)
    (folder / name).write_text("\n".join(lines))
    command = [sys.executable, "-m", "unstuck_clients", "scan", "--html", "report.html", name]
    scan = subprocess.run(
        command, cwd=folder, env=os.environ | {"XDG_CONFIG_HOME": str(folder)}, capture_output=True, text=True
    )
    assert scan.returncode == 1, scan.stderr
    return folder / "report.html"


def main(picture):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1056, "height": 800})
        page.goto(write_page(Path(folder), sessions()).as_uri())
        last = page.locator("article").last.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1056, "height": last["y"] + last["height"] + 24}
        page.screenshot(path=picture, full_page=True, clip=clip)


if __name__ == "__main__":
    main(sys.argv[1])
