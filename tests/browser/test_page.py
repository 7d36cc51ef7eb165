"""The page of `unstuck scan --html`, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import launch
from tests.browser.picture import Session, sessions, write_page

HOSTILE = "</pre></button>\"'><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}&amp;"
# The contrast of an element's text with the nearest background behind it, as WCAG defines it.
CONTRAST = """element => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((value) => value / 255)
    .map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  let behind = element;
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
  const [a, b] = [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor].map(luminance);
  return Math.max(a / b, b / a);
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("report"), sessions())


@pytest.fixture(scope="module")
def hostile_report(tmp_path_factory):
    calls = Session(HOSTILE + "\u202e\ud800" + "w" * 150, HOSTILE)
    for _ in range(5):
        calls.call(HOSTILE, {"command": HOSTILE}, HOSTILE + "w" * 500)
    stream = Session("stream", HOSTILE).say(reasoning_content=f"Let me see what {HOSTILE} does. " * 200)
    return write_page(
        tmp_path_factory.mktemp("hostile"), [calls, stream], "<img src=x onerror=alert(3)>.jsonl"
    )


@pytest.fixture
def visit(browser):
    """Each visit must stay off the network, and raise no error or dialog."""
    pages, surprises = [], []

    def visit(path, **options):
        page = browser.new_page(**options)
        page.on("request", lambda request: request.url == path.as_uri() or surprises.append(request.url))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        for event in ("pageerror", "console"):
            page.on(event, lambda message: surprises.append(str(message)))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert surprises == []


def test_the_timeline_shows_what_was_new_where_it_began_and_where_it_is_cut(visit, report):
    page = visit(report, java_script_enabled=False)
    expect(page.locator("h1")).to_have_text("2 of 11 runs looped")
    expect(page.locator("#runs li")).to_have_count(11)
    timeline = page.locator("#run-1 .timeline")
    expect(timeline.locator(".flag")).to_have_text(["began", "correction", "stop"])
    expect(timeline.locator(".correct + .after")).to_have_attribute("aria-label", re.compile("^Step 27 "))
    assert [timeline.locator(state).count() for state in (".prompt", ".new", ".repeated")] == [1, 20, 20]
    expect(page.locator("#run-1 .excerpt").first).to_contain_text(re.compile(r"4×\s+edit"))
    expect(page.locator("#run-2 mark")).to_contain_text("Wait, let me think again.")


def test_the_keyboard_reaches_everything(visit, report):
    page = visit(report)
    label = page.locator("#run-1 .detail p")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(label).to_have_text("Step 26 · Result of edit · repeated")
    for key, step in [("ArrowRight", 27), ("End", 40), ("ArrowRight", 40), ("ArrowLeft", 39), ("Home", 0)]:
        page.keyboard.press(key)
        expect(label).to_have_text(re.compile(f"^Step {step} "))
    expect(page.locator("#run-1 .detail pre")).to_have_text("Refunds are a cent short. Fix that.")
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#run-1 .excerpt").last).to_be_visible()


def test_hostile_text_stays_text(visit, hostile_report):
    page = visit(hostile_report)
    for step in page.locator(".timeline .step").all():
        step.click()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    for place in ("#run-1 h3", "#run-1 .excerpt", "#run-1 .detail", "#run-2 mark"):
        expect(page.locator(place)).to_contain_text(HOSTILE)
    expect(page.locator("#run-1 h3")).to_contain_text(json.dumps("\u202e\ud800").strip('"'))
    expect(page.locator("#run-2 h3")).to_contain_text("<img src=x onerror=alert(3)>.jsonl")


def test_light_and_dark_are_both_legible(visit, report):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = visit(report, color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        texts = page.locator("h1, .soft, .flag, .times, mark, dt")
        assert min(texts.evaluate_all(f"all => all.map({CONTRAST})")) >= 4.5
    assert len(backgrounds) == 2


def test_nothing_sticks_out_on_a_phone(visit, report, hostile_report):
    for path in (report, hostile_report):
        page = visit(path, viewport={"width": 320, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") == 320
