"""Judging one run: by mouse, by keyboard and on a phone."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.invented import DOUBT, Session, write_page
from tests.support import fresh_prose
from unstuck.rules import explain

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
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
LONG_PASSAGE = fresh_prose(400, seed=5)


@pytest.fixture(scope="module")
def odd_report(tmp_path_factory):
    hostile = Session(HOSTILE + "\u202e\ud800" + "w" * 150, f"Hostile calls {HOSTILE}")
    hostile.call(HOSTILE, {"command": HOSTILE}, HOSTILE + "w" * 500, times=5)
    stream = Session("stream", "Hostile thoughts").say(reasoning_content=f"See what {HOSTILE} does. " * 200)
    colours = Session("colours", "Coloured")
    colours.call(
        "bash", {"command": "make"}, "\x1b]0;title\x07\x1b[1;31merror:\x1b[0m no rule\x1b[K", times=4
    )
    together = Session("together", "Parallel")
    for _ in range(4):
        together.call_together(*(("read", {"path": name}, f"no {name}") for name in ("ant", "bee", "cow")))
    runs = [
        hostile,
        stream,
        colours,
        together,
        Session("long", "Endless").call("ls", {}, "No file", times=300),
        Session("ended", "Ended early").say(reasoning_content=DOUBT * 40 + fresh_prose(9000)),
        Session("passage", "Long passage").say(reasoning_content=LONG_PASSAGE * 5),
    ]
    files = {"<img src=x onerror=alert(3)>.jsonl": "\n".join(run.as_line() for run in runs)}
    return write_page(tmp_path_factory.mktemp("odd"), files)


def open_run(page, task):
    page.locator("#flagged a").filter(has=page.locator(".task", has_text=task)).click()
    expect(page.locator("#run h2")).to_contain_text(task)
    return page.locator("#run")


def step(run, number):
    return run.get_by_role("button", name=f"Step {number} ·")


def test_the_timeline_shows_what_was_new_where_it_began_and_where_it_is_cut(visit, report):
    run = open_run(visit(report), "Refunds")
    expect(run.locator(".timeline .flag")).to_have_text(["began", "correction", "stop"])
    expect(run.locator(".correct + .step")).to_have_attribute("aria-label", re.compile("^Step 27 "))
    counts = [run.locator(f".timeline .{state}").count() for state in ("prompt", "new", "repeated", "wasted")]
    assert counts == [1, 20, 20, 20]
    expect(run.locator(".excerpt").first).to_contain_text(re.compile(r"4×\s*edit"))
    expect(run.locator(".rule").first).to_have_text(f"call_cycle: {explain('call_cycle')}")


def test_a_result_shows_its_end_and_opens_whole(visit, report):
    run = open_run(visit(report), "coupon")
    step(run, 16).click()
    result = run.locator(".detail .result")
    expect(result).to_contain_text(re.compile(r"^collected 1 item.*no such table: coupon_rules", re.S))
    assert result.inner_text().count("in load_") < 27
    result.get_by_role("button").click()
    assert result.inner_text().count("in load_") == 27


def test_two_near_equal_calls_show_how_they_differ(visit, report):
    run = open_run(visit(report), "coupon")
    step(run, 20).click()
    expect(run.locator(".detail del")).to_have_text(["lf"])
    expect(run.locator(".detail ins")).to_have_text(["ff"])
    expect(run.locator(".detail")).to_contain_text("differs from step 18, with the same result")


def test_every_parallel_result_is_shown(visit, odd_report):
    run = open_run(visit(odd_report), "Parallel")
    step(run, 1).click()
    for place in (run.locator(".detail"), run.locator(".excerpt").first):
        expect(place.locator(".result")).to_have_text(["no ant", "no bee", "no cow"])


def test_a_folded_stretch_opens_and_no_step_is_lost(visit, odd_report):
    run = open_run(visit(odd_report), "Endless")
    assert run.locator(".timeline .step").count() < 100
    while run.locator(".gap").count():
        run.locator(".gap").first.click()
    expect(run.locator(".timeline .step")).to_have_count(601)
    step(run, 600).click()
    expect(run.locator(".detail .result")).to_have_text("No file")


def test_a_long_passage_is_quoted_with_its_first_repeat(visit, odd_report):
    passage = open_run(visit(odd_report), "Long passage").locator(".passage")
    assert passage.inner_text().count(LONG_PASSAGE[:100]) == 2
    expect(passage.locator("mark").first).to_contain_text(LONG_PASSAGE[:100])
    while passage.locator(".fold").count():
        passage.locator(".fold").first.click()
    assert passage.text_content() == LONG_PASSAGE * 5


def test_a_thinking_loop_is_drawn_only_as_far_as_it_went(visit, odd_report):
    run = open_run(visit(odd_report), "Ended early")
    ended = int(re.search(r"ended at ([\d,]+) of", run.locator(".extent").inner_text())[1].replace(",", ""))
    assert abs(ended - len(DOUBT * 40)) < 20
    assert 0.08 < run.locator(".stream .repeated").count() / run.locator(".stream i").count() < 0.13


def test_the_keyboard_reaches_a_step_and_finds_its_way_back(visit, report):
    page = visit(report)
    page.get_by_role("searchbox").focus()
    for key in [*["Tab"] * 5, "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#run:focus h2")).to_contain_text("Refunds")
    for _ in range(5):
        page.keyboard.press("Tab")
    label = page.locator(".detail h3")
    expect(label).to_have_text("Step 26 · Result of edit · repeated")
    for key, number in [("ArrowRight", 27), ("End", 40), ("ArrowRight", 40), ("ArrowLeft", 39), ("Home", 0)]:
        page.keyboard.press(key)
        expect(label).to_have_text(re.compile(f"^Step {number} "))
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    page.keyboard.press("Escape")
    expect(page.locator("#flagged a:focus")).to_contain_text("Refunds")


def test_on_a_phone_a_tapped_step_opens_in_view(visit, odd_report):
    page = visit(odd_report, **PHONE)
    run = open_run(page, "Endless")
    run.locator(".gap").tap()
    for number in (2, 300):
        step(run, number).tap()
        expect(run.locator(".detail h3")).to_contain_text(f"Step {number} ")
        expect(run.locator(".detail")).to_be_in_viewport(ratio=0.99)
    page.go_back()
    expect(page.locator("#flagged a", has_text="Endless")).to_be_in_viewport()


def test_nothing_sticks_out_on_a_phone(visit, odd_report):
    page = visit(odd_report, viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    step(open_run(page, "Hostile calls"), 2).click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_terminals_escape_codes_are_not_shown(visit, odd_report):
    run = open_run(visit(odd_report), "Coloured")
    step(run, 2).click()
    expect(run.locator(".result")).to_have_text(["error: no rule"] * 2)


def test_hostile_text_stays_text(visit, odd_report):
    page = visit(odd_report)
    expect(open_run(page, "Hostile thoughts").locator("mark").first).to_contain_text(HOSTILE)
    run = open_run(page, "Hostile calls")
    step(run, 2).click()
    for place in ("h2", ".excerpt", ".detail"):
        expect(run.locator(place).first).to_contain_text(HOSTILE)
    expect(run).to_contain_text(json.dumps("\u202e\ud800").strip('"'))
    expect(run).to_contain_text("<img src=x onerror=alert(3)>.jsonl")
    assert (page.locator("img").count(), page.locator("script:not([type='text/plain'])").count()) == (0, 1)


def test_light_and_dark_are_both_legible(visit, report):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = visit(report, color_scheme=scheme)
        step(open_run(page, "coupon"), 20).click()
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        texts = page.locator("h1, .soft, .flag, .times, ins, del, dt, .result, #run a")
        assert min(texts.evaluate_all(f"all => all.map({CONTRAST})")) >= 4.5
    assert len(backgrounds) == 2
