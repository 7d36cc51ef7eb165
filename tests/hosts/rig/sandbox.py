"""What the launchers share: throwaway folders, an environment built from nothing, and the process."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[3] / ".tools"
NODE_BIN = TOOLS / "node" / "bin"
PYTHON_BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Finished:
    returncode: int
    stdout: str
    stderr: str

    @property
    def events(self):
        """The host's JSON stream."""
        return [json.loads(line) for line in self.stdout.split("\n") if line.strip()]


class Host:
    name: str  # as in `unstuck install NAME`
    program_name: str
    programs_folder = "node_modules/.bin"
    transcript_glob: str  # under HOME
    terminal: tuple[list[str], str]  # the flags of its terminal interface, and what that shows when ready

    def __init__(self, model):
        self.pin = f"{self.name}-oldest" if os.environ.get("OLDEST_HOSTS") else self.name
        programs = TOOLS / self.pin / self.programs_folder
        self.program = str(programs / self.program_name)
        if not (Path(self.program).exists() and (NODE_BIN / "node").exists()):
            raise FileNotFoundError(f"{self.pin} is not installed in {TOOLS}: run `make host-{self.name}`")
        self.model = model
        self._processes = []
        # pytest's own temporary paths can be too long for a Unix socket.
        self.root = Path(tempfile.mkdtemp(prefix="host-", dir="/tmp")).resolve()
        self.home, self.cwd, self.tmp, self.runtime = (
            self.root / each for each in ("home", "work", "tmp", "run")
        )
        for folder in (self.home, self.cwd, self.tmp, self.runtime):
            folder.mkdir(mode=0o700)
        self.env = {
            "PATH": os.pathsep.join(map(str, [programs, PYTHON_BIN, NODE_BIN, "/usr/bin", "/bin"])),
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "XDG_RUNTIME_DIR": str(self.runtime),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
            "DO_NOT_TRACK": "1",
            # Whatever a host would still fetch goes to the scripted model, which refuses it.
            "HTTP_PROXY": model.url,
            "HTTPS_PROXY": model.url,
            "NO_PROXY": "127.0.0.1,localhost",
        }
        self.configure()

    def configure(self):
        raise NotImplementedError

    def argv(self, prompt, *flags, stream=False):
        """The command for one headless run; `stream` asks for the host's JSON lines."""
        raise NotImplementedError

    def write(self, path, content):
        """Write text, or anything else as JSON, to a path under HOME."""
        target = self.home / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")

    def transcripts(self):
        return sorted(self.home.glob(self.transcript_glob))

    def spawn(self, argv, **options):
        """Start any command in the sandbox. Its process group ends with the test."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        defaults = {"cwd": self.cwd, "env": self.env, "encoding": "utf-8", "start_new_session": True}
        process = subprocess.Popen(argv, **(pipes | defaults | options))
        self._processes.append(process)
        return process

    def execute(self, argv, *, input=None, timeout=120):
        """Run any command in the sandbox to its end."""
        process = self.spawn(argv, stdin=subprocess.DEVNULL if input is None else subprocess.PIPE)
        try:
            stdout, stderr = process.communicate(input, timeout)
        except subprocess.TimeoutExpired as late:
            late.add_note(f"stdout: {(late.stdout or b'')[-2000:]}\nstderr: {(late.stderr or b'')[-2000:]}")
            raise
        return Finished(process.returncode, stdout, stderr)

    def run(self, prompt, *flags, stream=False, timeout=120):
        return self.execute(self.argv(prompt, *flags, stream=stream), timeout=timeout)

    def close(self):
        for process in self._processes:
            with process, contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        # A detached process may still be writing here.
        shutil.rmtree(self.root, ignore_errors=True)
