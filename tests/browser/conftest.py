import re

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch
from tests.browser.invented import week, write_page


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("report"), week())


@pytest.fixture
def visit(browser):
    """Opens the page as a file. It must load nothing else, and show no error, dialog or missing value."""
    pages, surprises = [], []

    def visit(path, anchor="", **options):
        page = browser.new_page(**options)
        page.set_default_timeout(15_000)
        page.on("request", lambda request: request.url == path.as_uri() or surprises.append(request.url))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        for event in ("pageerror", "console"):
            page.on(event, lambda message: surprises.append(str(message)))
        page.goto(path.as_uri() + anchor)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        surprises += re.findall(r"(?<=>)(?:undefined|null|false|NaN)(?=<)", page.content())
        page.close()
    assert surprises == []
