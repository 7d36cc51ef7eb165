"""The reports of a busy, healthy agent, as (method, params) pairs without a session."""

import itertools
import json

from .texts import LOOP, MB, Writer, relettered, written

_TURNS_PER_RUN = 6


class Supply:
    """Endless text that does not come back."""

    def __init__(self, part):
        self._first = self._text = written(part, MB)
        self._laps = itertools.count()
        self._position = 0

    def take(self, chars):
        if self._position + chars > len(self._text):
            self._text, self._position = relettered(self._first, next(self._laps)), 0
        self._position += chars
        return self._text[self._position - chars : self._position]


class Agents:
    """Any number of agents may draw on one of these."""

    def __init__(self):
        self.prose, self.code = Supply(Writer.thought), Supply(Writer.code)

    def _word(self):
        return "".join(filter(str.isalpha, self.prose.take(16)))

    def call(self, number, result_chars):
        path = f"src/{self._word()}/{self._word()}.py"
        match number % 3:
            case 0:
                name, args, result = "read", {"path": path}, self.code.take(result_chars)
            case 1:
                name, args = "edit", {"path": path, "old": self.code.take(120), "new": self.code.take(200)}
                result = f"Edited {path}:\n{self.code.take(result_chars)}"[:result_chars]
            case _:
                name, args, result = "bash", {"command": f"pytest {path}"}, self.prose.take(result_chars)
        return {"name": name, "args": args, "result": result}

    def work(self, *, delta_chars, thinking_chars, result_chars):
        """Run after run, all in one epoch, so that no new instruction empties the session."""
        yield "prompt", {"text": self.prose.take(200), "origin": "user"}
        for turn in itertools.count(1):
            call = self.call(turn, result_chars)
            yield from deltas("thinking", self.prose.take(thinking_chars), delta_chars)
            yield from deltas("text", self.prose.take(thinking_chars // 4), delta_chars)
            yield from deltas("tool_args", json.dumps(call["args"]), delta_chars)
            yield "stream/end", {}
            yield "tool/result", call
            yield "turn/end", {}
            if turn % _TURNS_PER_RUN == 0:
                yield "run/end", {"outcome": self.prose.take(300)}
                yield "prompt", {"text": "continue", "continuation": True}

    def endless_response(self, delta_chars):
        while True:
            yield "stream/delta", {"channel": "thinking", "text": self.prose.take(delta_chars)}
            yield "stream/delta", {"channel": "text", "text": self.prose.take(delta_chars)}
            argument = json.dumps(self.code.take(delta_chars))[1:-1]
            yield "stream/delta", {"channel": "tool_args", "text": argument}


def deltas(channel, text, chars):
    for start in range(0, len(text), chars):
        yield "stream/delta", {"channel": channel, "text": text[start : start + chars]}


def looping_response():
    yield "stream/end", {}
    yield from deltas("thinking", LOOP * 150, 512)
    yield "stream/end", {}
