"""A throwaway user, and the hosts' hook events."""

import contextlib
import itertools
import json
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

UNSTUCK = str(Path(sys.executable).with_name("unstuck"))
HOOK_HOSTS = ["claude-code", "codex", "copilot", "gemini"]
FAILURE = "make: *** No rule to make target 'check'.  Stop."


def daemon_pid(runtime, name="daemon.sock"):
    with socket.socket(socket.AF_UNIX) as probe, contextlib.chdir(runtime):
        try:
            probe.connect(f"unstuck/{name}")
        except OSError:
            return None
        level, option = (0, 2) if sys.platform == "darwin" else (socket.SOL_SOCKET, socket.SO_PEERCRED)
        return struct.unpack("i", probe.getsockopt(level, option, 12)[:4])[0]


def kill_daemon(runtime):
    """Returns once all are gone, with whether there was one."""
    names = [path.name for path in runtime.glob("unstuck/daemon*.sock")]
    running = {name: pid for name in names if (pid := daemon_pid(runtime, name))}
    for name, pid in running.items():
        with socket.socket(socket.AF_UNIX) as witness, contextlib.chdir(runtime):
            witness.connect(f"unstuck/{name}")
            os.kill(pid, signal.SIGKILL)
            assert select.select([witness], [], [], 30)[0]
    return bool(running)


class Machine:
    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="hooks-")).resolve()
        self.home, self.cwd, self.runtime = (self.root / name for name in ("home", "work", "run"))
        for folder in (self.home, self.cwd / ".git", self.runtime):
            folder.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "XDG_RUNTIME_DIR": str(self.runtime), "PATH": "/nowhere"}

    def run(self, argv, input="", **options):
        options = {"cwd": self.cwd, "env": self.env, "encoding": "utf-8", "timeout": 60} | options
        return subprocess.run(argv, input=input, capture_output=True, **options)

    def unstuck(self, *arguments, **options):
        return self.run([UNSTUCK, *arguments], **options)

    def agent(self, host, session=None, **fields):
        return Agent(self, host, session or os.urandom(4).hex(), fields)

    def close(self):
        kill_daemon(self.runtime)
        shutil.rmtree(self.root)


class Answer(dict):
    @property
    def context(self):
        return self.get("hookSpecificOutput", {}).get("additionalContext", self.get("additionalContext", ""))

    @property
    def refusal(self):
        """What the person reads in place of an answer to their prompt."""
        return self.get("reason", "") if self.get("decision") in ("block", "deny") else self.stop

    @property
    def stop(self):
        """Why the agent may not go on."""
        specific = self.get("hookSpecificOutput", {})
        if specific.get("permissionDecision") == "deny":
            return specific["permissionDecisionReason"]
        if self.get("interrupt"):
            return self["message"]
        return self["stopReason"] if self.get("continue") is False else ""


class Agent:
    """Sends what the host would, to each of `commands`."""

    def __init__(self, machine, host, session, fields):
        self.machine, self.host, self.session = machine, host, session
        self.transcript = machine.root / f"{os.urandom(4).hex()}.jsonl"
        place = {"cwd": str(machine.cwd), "transcript_path": str(self.transcript)}
        self.fields = {"session_id": session} | place | fields
        self.commands = [[UNSTUCK, "hook", host]]
        self._ids = itertools.count()

    def send(self, name, **fields):
        event = json.dumps({**self.fields, "hook_event_name": name, **fields})
        answers = [self.machine.run(command, event) for command in self.commands]
        assert [(it.returncode, it.stderr) for it in answers] == [(0, "")] * len(answers)
        spoken = [it.stdout for it in answers if it.stdout]
        assert len(spoken) <= 1
        answer = Answer()
        for line in map(json.loads, "".join(spoken).splitlines()):
            if line.get("type") == "progress":
                line = {"systemMessage": f"{answer.get('systemMessage', '')}\n{line['message']}".strip()}
            answer |= line
        return answer

    def save(self, *records):
        """Adds to the host's transcript."""
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def prompt(self, text="Fix the build", **fields):
        return self.send(
            "BeforeAgent" if self.host == "gemini" else "UserPromptSubmit", prompt=text, **fields
        )

    def call(self, command="make check", result=FAILURE):
        number = next(self._ids)
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call{number}"}
        if self.host == "claude-code":
            return self.send("PostToolBatch", tool_calls=[call | {"tool_response": result}])
        if self.host == "codex":
            before = self.send("PreToolUse", **call)
            return before if before.stop else self.send("PostToolUse", **call, tool_response=result)
        if self.host == "copilot":
            before = self.send("PreToolUse", **call) or self.send("PermissionRequest")
            ended = {"text_result_for_llm": f"{result}\n<shellId: {number} completed with exit code 2>"}
            return before if before.stop else self.send("PostToolUse", **call, tool_result=ended)
        content = f"<untrusted_context>\nOutput: {result}\nProcess Group PGID: {number}\n</untrusted_context>"
        del call["tool_use_id"]
        return self.send("AfterTool", **call, tool_response={"llmContent": content})

    def finish(self, text, **fields):
        if self.host == "gemini":
            return self.send("AfterAgent", prompt_response=text, **fields)
        if self.host == "copilot":
            self.save({"type": "assistant.message", "data": {"content": text}})
            return self.send("Stop", **fields)
        return self.send("Stop", last_assistant_message=text, **fields)

    def loop(self, times=4):
        """The last answer, all before it being silent."""
        *before, last = [self.call() for _ in range(times)]
        assert not any(before)
        return last

    def get_stopped(self):
        assert self.loop().context
        assert "unstuck stopped" in json.dumps(self.loop())
        return self
