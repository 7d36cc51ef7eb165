"""Other loop guards, each behind a driver that runs in the peer's own runtime.

A driver reads one request a line: `messages`, `piece` (characters a delta) and `exact_only`. It answers each
with `seconds` and `cut`: null, or the index of the message at which it fired and how many of the characters
that the model wrote in that message it had read (null for all).
"""

import contextlib
import hashlib
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..report import Unsound

_HERE = Path(__file__).resolve().parent
_TOOLS = _HERE.parents[2] / ".tools"
_OFFLINE = {"DO_NOT_TRACK": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "OPENHANDS_SUPPRESS_BANNER": "1"}
_ACCURACY_PIECE = 64


@dataclass(frozen=True)
class Peer:
    name: str
    folder: str
    package: str
    driver: str
    runtime_name: str
    # A pattern, from the peer's folder.
    program: str

    @property
    def home(self):
        return _TOOLS / "peers" / self.folder

    @property
    def version(self):
        if self.runtime_name == "Python":
            metadata = self._find(f"lib/*/site-packages/{self.package}-*.dist-info")
            return metadata.stem.partition("-")[2]
        return json.loads(self._find(f"node_modules/{self.package}/package.json").read_bytes())["version"]

    def runtime(self):
        printed = subprocess.check_output([self._find(self.program), "--version"], env=_OFFLINE, text=True)
        return f"{self.runtime_name} {printed.split()[-1].lstrip('v')}"

    @contextlib.contextmanager
    def started(self):
        """Gives a function that puts one request to the driver."""
        with (
            tempfile.TemporaryDirectory() as scratch,
            subprocess.Popen(
                [self._find(self.program), _HERE / self.driver],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=scratch,
                env={"HOME": scratch, "PEER_HOME": str(self.home), **_OFFLINE},
            ) as process,
        ):

            def ask(messages, piece=_ACCURACY_PIECE, exact_only=False):
                request = {"messages": messages, "piece": piece, "exact_only": exact_only}
                with contextlib.suppress(BrokenPipeError):
                    process.stdin.write(json.dumps(request).encode() + b"\n")
                    process.stdin.flush()
                if not (answer := process.stdout.readline()):
                    raise Unsound(f"the driver of {self.name} ended early")
                return json.loads(answer)

            yield ask

    def cuts(self, records):
        """Where the peer cuts each of these JSON records. Cached by its version, its driver and the input."""
        key = hashlib.sha256(f"{self.version} {_ACCURACY_PIECE}".encode())
        for part in [
            (_HERE / self.driver).read_bytes(),
            (_HERE / self._shared_driver).read_bytes(),
            *records,
        ]:
            key.update(part)
        cache = self.home / f"cuts-{key.hexdigest()[:24]}.json"
        if not cache.exists():
            cache.write_text(json.dumps(self._run_on_all_cores(records)))
        return json.loads(cache.read_text())

    @property
    def _shared_driver(self):
        return "driving.py" if self.runtime_name == "Python" else "driving.mjs"

    def _run_on_all_cores(self, records):
        def run_share(first):
            with self.started() as ask:
                cuts[first::cores] = [
                    ask(json.loads(each)["messages"])["cut"] for each in records[first::cores]
                ]

        cores, cuts = os.cpu_count(), [None] * len(records)
        with ThreadPoolExecutor(cores) as pool:
            list(pool.map(run_share, range(cores)))
        return cuts

    def _find(self, pattern):
        if not (found := sorted(self.home.glob(pattern))):
            raise Unsound(f"{self.name} is not installed; run this through make, with PEERS=1")
        return found[0]


GEMINI = Peer(
    "Gemini CLI", "gemini-cli", "@google/gemini-cli-core", "drive_gemini.mjs", "Node", "../../node/bin/node"
)
OPENHANDS = Peer("OpenHands", "openhands", "openhands_sdk", "drive_openhands.py", "Python", "bin/python")
UNWEDGE = Peer("unwedge", "unwedge", "unwedge", "drive_unwedge.py", "Python", "bin/python")
OH_MY_PI = Peer(
    "oh-my-pi", "oh-my-pi", "@oh-my-pi/pi-ai", "drive_oh_my_pi.mjs", "Bun", "node_modules/@oven/*/bin/bun"
)
PEERS = (GEMINI, OPENHANDS, UNWEDGE, OH_MY_PI)
