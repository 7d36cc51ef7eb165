"""How quickly a full page opens and answers: `make bench-page`."""

import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch
from tests.browser.invented import Session, write_page
from tests.support import fresh_prose
from unstuck_clients.routes.scan.page import MAX_FLAGGED


def flagged_run(number):
    """Twenty calls of new text, then a loop of ten."""
    run = Session(f"run-{number}", fresh_prose(30, number))
    for call in range(20):
        run.call("read", {"path": fresh_prose(2, call)}, fresh_prose(250, 100 * number + call))
    return run.call("bash", {"command": "make"}, f"Error: {fresh_prose(100, -number)}", times=10).as_line()


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = write_page(Path(folder), {"runs.jsonl": "\n".join(map(flagged_run, range(MAX_FLAGGED)))})
        print(f"{MAX_FLAGGED:,} flagged runs, {report.stat().st_size / 1e6:.1f} MB")
        browser, timings = launch(playwright), defaultdict(list)
        for _ in range(5):
            page = browser.new_page()
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable")
            began = time.monotonic()
            page.goto(report.as_uri(), wait_until="commit")
            page.wait_for_selector("#run .finding")
            timings["the worst run is open"].append(time.monotonic() - began)
            page.wait_for_load_state()
            timings["all is loaded"].append(time.monotonic() - began)
            metrics = {it["name"]: it["value"] for it in tools.send("Performance.getMetrics")["metrics"]}
            timings["processor time for that"].append(metrics["ProcessTime"])
            for name, field, value in [("sort", "order", "tokens"), ("search", "search", "ba")]:
                timings[name].append(page.evaluate(UNTIL_DRAWN, [field, value]) / 1000)
            page.close()
        for name, seconds in timings.items():
            print(f"{name}: {statistics.median(seconds):.2f} s")


UNTIL_DRAWN = """async ([name, value]) => {
  const began = performance.now(), field = document.getElementsByName(name)[0];
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - began;
}"""

if __name__ == "__main__":
    main()
