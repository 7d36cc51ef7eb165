"""Hosts are found by their folders."""

import subprocess
import sys

from unstuck_clients import hosts


def test_a_host_has_the_parts_that_its_folder_holds():
    assert {"claude-code", "codex", "gemini"} <= set(hosts.names("hooks"))
    assert "pi" in set(hosts.each("saved")) - set(hosts.names("hooks"))


def test_loading_one_host_imports_no_other():
    script = (
        "import sys; from unstuck_clients import hosts; hosts.load('codex', 'hooks'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.split(".")[2] for name in loaded if name.startswith("unstuck_clients.hosts.")} == {"codex"}
