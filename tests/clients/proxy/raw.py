"""An upstream that sends exactly the bytes that a test gives it."""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SSE = {"Content-Type": "text/event-stream"}
DONE_EVENT = b"data: [DONE]\n\n"


def chunk_of(text, **more):
    return (
        b"data: %s\n\n" % json.dumps({"choices": [{"index": 0, "delta": {"content": text}}]} | more).encode()
    )


class RawUpstream(ThreadingHTTPServer):
    """`answer` gives a status, headers and chunks. A chunk of None breaks the connection."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        self.answer = lambda request: (200, {}, [b"{}"])
        self.requests = []

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.close_connection = True
        self.server.requests.append(self)
        status, headers, chunks = self.server.answer(self)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Transfer-Encoding": "chunked", "Connection": "close"}).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in chunks:
                if chunk is None:
                    return
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")

    do_GET = do_DELETE = do_POST

    def wait_for_hang_up(self):
        self.connection.settimeout(30)
        with suppress(ConnectionError):
            assert self.connection.recv(1, socket.MSG_PEEK) == b""
        self.hung_up = True
