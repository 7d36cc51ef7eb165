"""Runs the `vscode-jsonrpc` example against the real daemon."""

import os
import shutil
import subprocess

from tests.hosts.rig.sandbox import NODE_BIN, PYTHON_BIN, TOOLS
from tests.support import ROOT


def test_the_example_is_corrected_and_then_stopped(tmp_path):
    shutil.copy(ROOT / "examples" / "editor.mjs", tmp_path)
    (tmp_path / "node_modules").symlink_to(TOOLS / "vscode-jsonrpc" / "node_modules")
    env = {"PATH": os.pathsep.join(map(str, [PYTHON_BIN, NODE_BIN])), "HOME": str(tmp_path)}
    done = subprocess.run(["node", "editor.mjs"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "detected\ncorrected\ndetected\nstopped\n", "")
