"""A model server on loopback that follows a script and remembers what it was asked."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.hosts.rig import history, wires
from tests.hosts.rig.script import HttpError, Repeat, Reply, as_call

PIECE_CHARS = 24
STREAM_LIMIT_S = 60
FUNCTION_SCRIPT_LIMIT = 200
ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@dataclass(eq=False)
class Request:
    path: str
    json: dict = field(repr=False)
    body: bytes = field(default=b"", repr=False)
    headers: dict = field(default_factory=dict, repr=False)
    sent: list = field(default_factory=list, repr=False)  # the reply's bytes
    index: int = 0
    received_at: float = field(default_factory=time.monotonic)
    cut: bool = False  # final once `answered` is set; tests call was_cut()
    answered: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def messages(self):
        """The conversation, in the host's wire format."""
        return self.json.get("messages") or self.json.get("input") or self.json.get("contents") or []

    @property
    def text(self):
        """Every string in the conversation, one after another."""
        return "\n".join(strings(self.messages))

    @property
    def tools(self):
        """The names of the tools on offer."""
        # With its newer models, Codex lists the tools inside the conversation.
        offered = [tool for holder in (self.json, *self.messages) for tool in holder.get("tools") or []]
        declared = [each for tool in offered for each in tool.get("functionDeclarations", [tool])]
        return [tool.get("function", tool).get("name") for tool in declared]

    def was_cut(self):
        """Did the host hang up before the reply ended? Waits for one or the other."""
        assert self.answered.wait(STREAM_LIMIT_S + 5), "the reply neither ended nor was cut"
        return self.cut


def pieces(content):
    if isinstance(content, Repeat):
        deadline = time.monotonic() + STREAM_LIMIT_S
        yield from pieces(content.start)
        for _ in range(content.times):
            if time.monotonic() > deadline:
                return
            yield from pieces(content.text) if content.in_pieces else [content.text]
            time.sleep(content.pause_s)
    else:
        yield from (content[start : start + PIECE_CHARS] for start in range(0, len(content), PIECE_CHARS))


def blocks(reply, request, response_id):
    said = {"thinking": reply.thinking, "text": reply.text}
    result = [wires.Block(kind, f"{response_id}_{kind}", pieces(text)) for kind, text in said.items() if text]
    for number, neutral in enumerate(reply.calls):
        call = as_call(neutral, request.tools)
        written = pieces(call.written or json.dumps(call.args))
        result.append(wires.Block("call", f"{response_id}_call{number}", written, call))
    return result


class ScriptedModel(ThreadingHTTPServer):
    """`script` is a list of replies, or a function from a request to a reply.

    Only an agent's own turns, which offer tools, follow it. `side` answers the rest, such as titles.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.id_prefix = ""  # of the ids of responses and calls
        self.side = lambda request: Reply("Scripted side answer")
        self.requests = []
        self.side_requests = []
        self.refused = []  # addresses that a host tried to reach through this server as its proxy
        self.faults = []  # exceptions from the script, which the fixture raises
        self.thoughts = {}  # for each call that was sent, the thinking before it
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def reply_to(self, request):
        with self._lock:
            log = self.requests if request.tools else self.side_requests
            request.index = len(log)
            log.append(request)
        if not request.tools:
            return self.side(request)
        limit = FUNCTION_SCRIPT_LIMIT if callable(self.script) else len(self.script)
        if request.index >= limit:
            raise IndexError(f"the host made request {request.index + 1}, but the script ends at {limit}")
        return self.script(request) if callable(self.script) else self.script[request.index]


class Handler(BaseHTTPRequestHandler):
    # Chunked HTTP/1.1, as real providers use.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def refuse(self):
        if not self.path.startswith("/"):
            self.server.refused.append(self.path)
        self.send_failure(HttpError(404, "the scripted model has nothing here"))

    do_GET = do_HEAD = do_CONNECT = refuse

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = urlsplit(self.path).path
        wire = wires.wire_for(path)
        if path.endswith(("/count_tokens", ":countTokens")):
            self.send_json(200, {"input_tokens": wires.TOKENS, "totalTokens": wires.TOKENS}, {})
        elif path.endswith(":generateContent"):
            self.answer(wires.gemini_whole, Request(path, json.loads(body)))
        elif wire and self.path.startswith("/"):
            headers = {name.lower(): value for name, value in self.headers.items()}
            self.answer(wire, Request(path, json.loads(body), body, headers))
        else:
            self.refuse()

    def answer(self, wire, request):
        try:
            outcome = self.prepare(wire, request)
            if isinstance(outcome, HttpError):
                self.send_failure(outcome)
            elif isinstance(outcome, dict):
                request.sent.append(json.dumps(outcome).encode())
                self.send_json(200, outcome, {})
            else:
                self.send_stream(outcome, request.sent)
        except ConnectionError:
            request.cut = self.close_connection = True
        finally:
            request.answered.set()

    def prepare(self, wire, request):
        try:
            reply = self.server.reply_to(request)
            # With a stored response before it, a request holds only the end of its history.
            is_whole = request.tools and not request.json.get("previous_response_id")
            if is_whole and (reason := history.refusal(wire, request.messages, self.server.thoughts)):
                raise AssertionError(f"a provider would refuse request {request.index + 1}: {reason}")
            if isinstance(reply, HttpError):
                return reply
            if reply.before:
                reply.before()
            if wire is wires.gemini_whole:
                return wire(reply.text)
            response_id = f"{self.server.id_prefix}{'turn' if request.tools else 'side'}{request.index}"
            model = request.json.get("model", "scripted")
            form = wires.events if request.json.get("stream") or wire is wires.gemini else wires.whole
            sent = blocks(reply, request, response_id)
            thought = reply.thinking
            whole = thought.text * thought.times if isinstance(thought, Repeat) else thought
            self.server.thoughts |= {block.id: whole for block in sent if block.call}
            return form(wire, sent, response_id, model)
        except Exception as fault:
            self.server.faults.append(fault)
            return HttpError(400, "the test's script failed")

    def send_head(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, status, payload, headers):
        body = json.dumps(payload).encode()
        self.send_head(status, headers | {"Content-Type": "application/json", "Content-Length": len(body)})
        self.wfile.write(body)

    def send_failure(self, failure):
        # One body that every provider's client can read. Hosts go by its type when they decide to retry.
        kind = ERROR_TYPES.get(
            failure.status, "invalid_request_error" if failure.status < 500 else "api_error"
        )
        error = {"type": kind, "code": failure.status, "message": failure.message}
        self.send_json(failure.status, {"type": "error", "error": error}, failure.headers)

    def send_stream(self, events, sent):
        self.send_head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in events:
            sent.append(event)
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
        self.wfile.write(b"0\r\n\r\n")
