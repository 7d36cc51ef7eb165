"""Finding the worst run, and trusting the page's figures."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.invented import Session, week, write_page
from tests.clients.scan.test_real_life import CORRECTION, guarded
from tests.clients.transcripts.samples import FORMATS
from unstuck_clients.routes.scan.page import MAX_FLAGGED

COUPONS, DATES, REFUNDS, DATABASE = map(re.compile, ("coupon", "Delivery", "Refunds", "staging"))


def listed(page):
    return expect(page.locator("#flagged li:visible .task"))


def test_the_most_wasteful_run_is_first_and_open(visit, report):
    page = visit(report)
    expect(page.locator("h1")).to_have_text("4 of 13 runs looped")
    listed(page).to_have_text([COUPONS, DATES, REFUNDS, DATABASE])
    expect(page.locator("#run h2")).to_have_text("Make the coupon tests pass again.")
    expect(page.locator("#flagged .date").first).to_have_text("2026-03-05 01:30")
    amounts = [int(text.replace(",", "")) for text in page.locator("#flagged .amount b").all_inner_texts()]
    assert f"{sum(amounts):,}" == page.locator("#waste dd").nth(1).inner_text()
    assert amounts == sorted(amounts, reverse=True)


def test_sorting(visit, report):
    page = visit(report)
    page.get_by_label("Sort by").select_option("newest")
    listed(page).to_have_text([DATABASE, COUPONS, REFUNDS, DATES])
    page.get_by_label("Sort by").select_option("steps")
    listed(page).to_have_text([COUPONS, REFUNDS, DATABASE, DATES])


@pytest.mark.parametrize(
    ("choices", "wanted"),
    [
        ({"outcome": "stop"}, [COUPONS, REFUNDS]),
        ({"rule": "period"}, [DATES]),
        ({"host": "pi"}, [DATES, DATABASE]),
        ({"host": "pi", "rule": "call_cycle"}, [DATABASE]),
        ({"outcome": "stop", "rule": "period"}, []),
    ],
)
def test_filters(visit, report, choices, wanted):
    page = visit(report)
    for name, value in choices.items():
        page.select_option(f"[name={name}]", value)
    listed(page).to_have_text(wanted)
    expect(page.locator("#count")).to_have_text(f"{len(wanted)} of 4 flagged runs")


def test_search_finds_a_prompt_a_call_an_error_and_a_date(visit, report):
    page = visit(report)
    for words, wanted in [
        ("AUCKLAND", DATES),
        ("up docker", DATABASE),
        ("no such table", COUPONS),
        ("03-03", REFUNDS),
    ]:
        page.get_by_role("searchbox").fill(words)
        listed(page).to_have_text([wanted])


def test_past_the_limit_the_least_wasteful_are_dropped(visit, tmp_path):
    sizes = [(number * 389) % (MAX_FLAGGED + 5) for number in range(MAX_FLAGGED + 5)]
    runs = [Session(f"r{n}", f"Task {n}").call("ls", {}, "No file " + "x" * n, times=4) for n in sizes]
    page = visit(write_page(tmp_path, {"many.jsonl": "\n".join(run.as_line() for run in runs)}))
    assert page.locator("#flagged .task").all_text_contents() == [f"Task {n}" for n in sorted(sizes)[:4:-1]]
    expect(page.locator("#dropped")).to_contain_text("5 least wasteful")
    page.locator("#flagged a").last.click()
    expect(page.locator("#run .result").first).to_have_text("No file xxxxx")
    # What keeps the page quick: only the open run is drawn.
    expect(page.locator(".timeline")).to_have_count(1)
    # The script starts before the last run's timeline has been read.
    last = visit(tmp_path / "report.html", page.evaluate("location.hash"))
    expect(last.locator("#run .result").first).to_have_text("No file xxxxx")


def test_a_stop_is_listed_with_the_rule_that_stopped(visit, tmp_path):
    run = Session("two-rules", "Fix it").say(reasoning_content="Let me check the cache once more. " * 300)
    run.call("ls", {}, "No file", times=4)
    page = visit(write_page(tmp_path, {"a.jsonl": run.as_line()}))
    expect(page.locator("#flagged .found")).to_contain_text("stop call_cycle")
    expect(page.locator(".finding[open] .rule code")).to_have_text(["period", "call_cycle"])
    expect(page.locator(".total")).to_contain_text("characters repeated. Those steps took")
    expect(page.get_by_role("button", name="Step 1 ·")).to_have_class(re.compile("wasted"))
    expect(page.locator("#waste p")).to_contain_text("The tokens cover 1 of 1 flagged run")


def test_a_guarded_run_shows_our_message(visit, tmp_path):
    page = visit(write_page(tmp_path, {"a.jsonl": guarded("pi"), "b.jsonl": FORMATS["codex"](4)}))
    expect(page.locator("#summary")).to_contain_text("unstuck had stepped in during 1 run.")
    expect(page.locator("#run .guarded")).to_contain_text("sent the agent 1 message")
    page.get_by_role("button", name="unstuck's message").click()
    expect(page.locator(".detail")).to_contain_text(CORRECTION)
    page.get_by_role("searchbox").fill("guarded ·")
    expect(page.locator("#flagged li:visible")).to_have_attribute("data-host", "pi")
    expect(page.locator("#remarks")).to_have_count(0)


@pytest.mark.parametrize(
    ("setting", "heading"),
    [("watch_only=true", "4 of 13 runs looped"), ("enabled=false", "Not judged: unstuck is switched off")],
)
def test_settings_never_make_the_heading_say_no_loops(visit, tmp_path, setting, heading):
    expect(visit(write_page(tmp_path, week(), "--set", setting)).locator("h1")).to_have_text(heading)


def test_each_run_has_a_link_that_survives_a_rescan(visit, report, tmp_path):
    rows = visit(report).locator(".rows a")
    links = dict(rows.evaluate_all("all => all.map(it => [it.querySelector('.task').textContent, it.hash])"))
    assert len(set(links.values())) == 13
    # The files have moved, one is gone, and a worse run has come.
    files = {f"moved-{name}": text for name, text in week().items() if name != "d.jsonl"}
    files["0.jsonl"] = Session("new", "Newer").call("ls", {}, "No file " * 900, times=9).as_line()
    rescan = write_page(tmp_path, files)
    for task in ("Refunds are a cent short. Fix that.", "Document tax."):
        expect(visit(rescan, links[task]).locator("#run h2")).to_have_text(task)
    gone = visit(rescan, links["Make the coupon tests pass again."])
    expect(gone.locator("#run h2")).to_have_text("That run is not on this page")
