"""Runs the `vscode-jsonrpc` example of docs/editors.md against the real daemon."""

import os
import re
import subprocess

from tests.hosts.rig.sandbox import NODE_BIN, PYTHON_BIN, TOOLS
from tests.support import ROOT


def test_the_example_prints_what_the_page_says(tmp_path):
    page = (ROOT / "docs" / "editors.md").read_text(encoding="utf-8")
    [(example, printed)] = re.findall(r"```js\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL)
    (tmp_path / "example.mjs").write_text(example, encoding="utf-8")
    (tmp_path / "node_modules").symlink_to(TOOLS / "vscode-jsonrpc" / "node_modules")
    env = {"PATH": os.pathsep.join(map(str, [PYTHON_BIN, NODE_BIN])), "HOME": str(tmp_path)}
    done = subprocess.run(["node", "example.mjs"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, printed, "")
    assert "stopped" in printed
