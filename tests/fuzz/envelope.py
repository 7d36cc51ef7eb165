"""Any frames, straight into the daemon's router: it may refuse them, and must never fail."""

import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["unstuck", "unstuck_protocol"]):
    from tests.daemon.server.harness import Bench

GOLDEN = Path(__file__).parent.parent / "protocol/golden"


def check(data):
    bench = Bench(retry=True, policy_decide=True, rounds_compare=True, checkpoint_tool=True)
    bench.router.receive(bench.peer, data.split(b"\n"), bench.clock.now)
    for message in bench.output() + bench.wait(100):
        assert all(item["jsonrpc"] == "2.0" for item in (message if isinstance(message, list) else [message]))
    assert not [line for line in bench.logged if line[0][0] == "error"], bench.logged


def write_seeds(corpus):
    """Random bytes seldom make a valid message, so start from one of each method."""
    lines = []
    for path in sorted(GOLDEN.glob("*.json")):
        if params := json.loads(path.read_text()).get("params"):
            call = {"jsonrpc": "2.0", "id": 1, "method": path.stem.replace("-", "/"), "params": params}
            lines.append(json.dumps(call))
            (corpus / path.stem).write_text(lines[-1])
    (corpus / "all").write_text("\n".join(lines))


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
