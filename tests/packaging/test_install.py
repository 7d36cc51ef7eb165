"""Each way of getting unstuck gives a program that works outside the checkout."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import LOOP, message

pytestmark = pytest.mark.timeout(600)


def test_the_wheel_is_typed_and_holds_only_the_product(built):
    names = zipfile.ZipFile(built["wheel"]).namelist()
    packages = {"unstuck", "unstuck_protocol", "unstuck_clients"}
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == packages
    assert {f"{package}/py.typed" for package in packages} <= set(names)
    assert not [name for name in names if "node_modules" in name]


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_scan_serve_and_install_work_from_a_fresh_environment(built, source, tmp_path):
    environment, home = tmp_path / "an environment", tmp_path / "home"
    home.mkdir()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-compile", built[source]], check=True)

    def unstuck(*arguments, stdin=""):
        command = [environment / "bin/unstuck", *arguments]
        bare = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=home, env=bare)

    run = [{"role": "user", "content": "Go."}, {"role": "assistant", "reasoning_content": LOOP}]
    scan = unstuck("scan", "--json", "--html", "report.html", "-", stdin=json.dumps(run))
    assert (scan.returncode, json.loads(scan.stdout)["detections"][0]["action"]) == (1, "correct")
    assert (home / "report.html").stat().st_size

    delta = message("stream/delta", session="s", channel="thinking", text=LOOP)
    assert '"corrected"' in unstuck("serve", stdin=json.dumps(delta)).stdout

    assert unstuck("install", "pi").returncode == 0
    (loader,) = (home / ".pi/agent/extensions").iterdir()
    assert "site-packages" not in loader.read_text()
    adapter = Path(json.loads(unstuck("adapter", "pi").stdout))
    assert adapter.is_file()
    assert adapter.is_relative_to(environment)
    assert list((adapter.parent.parent / "typescript").glob("*.ts"))
