"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from typing import get_args

import pytest

from tests.support import ROOT, UNSTUCK
from unstuck import Guard
from unstuck_clients.cli import cli
from unstuck_protocol import Event
from unstuck_protocol.schema import RESULTS

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
MANUAL = "".join(path.read_text() for path in PAGES.values())
SHELL = re.findall(r"^```(?:sh|yaml)\n(.*?)^```", MANUAL, re.M | re.S)


def examples(language):
    return [
        pytest.param(code, id=f"{name}-{number}")
        for name, path in PAGES.items()
        for number, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", path.read_text(), re.M | re.S)
        )
    ]


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    return [
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
        for title in re.findall(r"^#+ (.*)", prose, re.M)
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_python_example(code, tmp_path):
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("code", examples("toml"))
def test_settings_example(code):
    values = tomllib.loads(code)
    assert Guard(**values).status().settings.keys() >= values.keys()


@pytest.mark.parametrize("code", examples("jsonl"))
def test_protocol_example(code):
    done = subprocess.run([UNSTUCK, "serve"], input=code, capture_output=True, text=True)
    assert (json.loads(done.stdout)["result"], done.stderr) == ({"events": []}, "")


@pytest.mark.parametrize(
    "line", sorted(set(re.findall(r"^(?:- run: )?unstuck ((?:[a-z]+)(?: [^\n#|]*)?)", "".join(SHELL), re.M)))
)
def test_a_command_in_an_example_parses(line):
    name, *arguments = shlex.split(line.rstrip("\\ "))
    assert cli.get_command(None, name).make_context(name, arguments).args == []


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    page = PAGES[name]
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_manual_stays_short():
    assert len(MANUAL.split()) < 14_000


def test_the_readme_lists_every_page():
    assert {"README.md", *re.findall(r"\(docs/([\w-]+\.md)", PAGES["README.md"].read_text())} == set(PAGES)


def test_every_setting_method_and_event_is_in_the_manual():
    names = [
        *(name.removeprefix("detect_") for name in Guard().status().settings),
        *(kind.method for kind in RESULTS),
        *(kind.__struct_config__.tag for kind in get_args(Event)),
    ]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_the_demo_shows_a_healthy_run_untouched_and_a_loop_corrected_then_stopped():
    shown = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py"], capture_output=True, text=True, check=True
    )
    labels = re.findall(r"^  (finished +0|detected|corrected|stopped) ", shown.stdout, re.M)
    assert [label.split()[0] for label in labels] == [
        "finished",
        "detected",
        "corrected",
        "detected",
        "stopped",
    ]
