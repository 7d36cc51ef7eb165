"""Writes each host's stream, in the shapes that the released programs print."""

import json
from itertools import count

CONVERSATION = "c0ffee-01"


def lines(records):
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


class Writer:
    def __init__(self):
        self._ids = count()

    def new_id(self):
        return f"id{next(self._ids)}"

    def answer(self, text="Done."):
        return [*self.say(text), *self.end()]

    def same_calls(self, times, **options):
        return [each for _ in range(times) for each in self.call("cat notes.txt", "No such file", **options)]


class Claude(Writer):
    format = "claude-code"
    argv = ("claude", "-p", "Fix it", "--output-format", "stream-json", "--verbose")

    def record(self, kind, parent=None, **fields):
        return {"type": kind, "session_id": CONVERSATION, "parent_tool_use_id": parent, **fields}

    def start(self):
        return [self.record("system", subtype="init")]

    def message(self, *blocks, parent=None):
        message = {"id": self.new_id(), "usage": {"input_tokens": 7, "output_tokens": 3}}
        return [self.record("assistant", parent, message=message | {"content": [block]}) for block in blocks]

    def say(self, text):
        return self.message({"type": "text", "text": text})

    def tool_use(self, command):
        return {"type": "tool_use", "id": self.new_id(), "name": "Bash", "input": {"command": command}}

    def result(self, call, content, parent=None):
        block = {"type": "tool_result", "tool_use_id": call["id"], "content": content}
        return [self.record("user", parent, message={"content": [block]})]

    def call(self, command, output, parent=None):
        call = self.tool_use(command)
        return self.message(call, parent=parent) + self.result(call, output, parent)

    def end(self):
        return [self.record("result", subtype="success", is_error=False)]

    def fail(self, error):
        notice = self.say(error)[0] | {"error": "unknown"}
        return [notice, self.record("result", subtype="success", is_error=True, result=error)]


class ClaudePartial(Claude):
    def event(self, kind, **fields):
        return self.record("stream_event", event={"type": kind, **fields})

    def say(self, text):
        (whole,) = super().say(text)
        deltas = [{"type": "text_delta", "text": piece} for piece in (text[:2], text[2:])]
        return [
            self.event("message_start", message=whole["message"] | {"content": []}),
            *(self.event("content_block_delta", delta=delta) for delta in deltas),
            whole,
            self.event("message_delta", usage={"output_tokens": 3}),
            self.event("message_stop"),
        ]

    def fail(self, error):
        return Claude().fail(error)


class Codex(Writer):
    format = "codex"
    argv = ("codex", "exec", "--json", "Fix it")

    def start(self):
        return [{"type": "thread.started", "thread_id": CONVERSATION}, {"type": "turn.started"}]

    def item(self, kind, **fields):
        item = {"id": self.new_id(), "type": kind, **fields}
        return [{"type": "item.started", "item": item}, {"type": "item.completed", "item": item}]

    def say(self, text):
        return self.item("agent_message", text=text)

    def call(self, command, output):
        return self.item("command_execution", command=f"/bin/bash -lc '{command}'", aggregated_output=output)

    def end(self):
        return [{"type": "turn.completed", "usage": {"input_tokens": 7, "output_tokens": 3}}]

    def fail(self, error):
        return [{"type": "error", "message": error}, {"type": "turn.failed", "error": {"message": error}}]


class Gemini(Writer):
    format = "gemini"
    argv = ("gemini", "-o", "stream-json", "-p", "Fix it")

    def start(self):
        prompt = {"type": "message", "role": "user", "content": "Fix it"}
        return [{"type": "init", "session_id": CONVERSATION}, prompt]

    def say(self, text):
        return [{"type": "message", "role": "assistant", "content": text, "delta": True}]

    def tool(self, name, parameters, **result):
        call = {"tool_id": self.new_id()}
        return [
            {"type": "tool_use", "tool_name": name, "parameters": parameters, **call},
            {"type": "tool_result", "status": "success", **call, **result},
        ]

    def call(self, command, output):
        return self.tool("run_shell_command", {"command": command}, output=output)

    def end(self):
        return [{"type": "result", "status": "success", "stats": {"input_tokens": 7, "output_tokens": 3}}]

    def fail(self, error, kind="unknown"):
        return [{"type": "result", "status": "error", "error": {"type": kind, "message": error}}]


class Pi(Writer):
    format = "pi"
    argv = ("pi", "--mode", "json", "-p", "Fix it")

    def message(self, role, content, **fields):
        message = {"role": role, "content": content, **fields}
        return [{"type": "message_start", "message": message}, {"type": "message_end", "message": message}]

    def start(self):
        header = {"type": "session", "version": 3, "id": CONVERSATION}
        return [header, {"type": "agent_start"}, *self.message("system", ""), *self.message("user", "Fix it")]

    def say(self, text):
        start, end = self.message(
            "assistant", [{"type": "text", "text": text}], usage={"input": 7, "output": 3}
        )
        update = {"type": "message_update", "assistantMessageEvent": {"type": "text_delta", "delta": text}}
        return [start, update, end]

    def call(self, command, output):
        call = {"type": "toolCall", "id": self.new_id(), "name": "bash", "arguments": {"command": command}}
        result = self.message("toolResult", [{"type": "text", "text": output}], toolCallId=call["id"])
        return self.message("assistant", [call]) + result

    def end(self):
        return [{"type": "agent_end"}, {"type": "agent_settled", "aborted": False}]

    def fail(self, error):
        return self.message("assistant", [], stopReason="error", errorMessage=error) + self.end()


def report(method, session="s", **params):
    return {"jsonrpc": "2.0", "method": method, "params": {"session": session, **params}}


WRITERS = [Claude, ClaudePartial, Codex, Gemini, Pi]
