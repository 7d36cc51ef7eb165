"""Draws docs/report.png from a few invented sessions: `make picture`."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch
from tests.browser.invented import week, write_page


def main(picture):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 800})
        page.goto(write_page(Path(folder), week()).as_uri())
        page.wait_for_selector("#run .finding")
        page.screenshot(path=picture)


if __name__ == "__main__":
    main(sys.argv[1])
