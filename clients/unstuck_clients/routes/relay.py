"""`unstuck relay`: joins a host that cannot write to a child process to the user's daemon.

Such a host posts its protocol lines to the socket that the first line of output names. All that the daemon
says follows on stdout. The relay exits with 0 when the host ends it, and with 1 when the daemon goes.
"""

import contextlib
import json
import os
import signal
import socket
import socketserver
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from .hook.connection import Connection
from .hook.runtime import Fault, enter_folder
from .reachable import remove_dead_sockets

_READ_BYTES = 64 * 1024


class _Relay(socketserver.UnixStreamServer):
    def __init__(self, address: str, daemon: socket.socket) -> None:
        super().__init__(address, _Post)
        self.daemon = daemon
        self._host = os.getppid()

    def service_actions(self) -> None:
        if os.getppid() != self._host:
            self.daemon.shutdown(socket.SHUT_RDWR)


class _Post(BaseHTTPRequestHandler):
    server: _Relay

    def do_POST(self) -> None:
        self.server.daemon.sendall(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response_only(204)
        self.send_header("Connection", "close")
        self.end_headers()


def _connect() -> socket.socket:
    # The host kills a relay with all its descendants, so the daemon has to be an orphan.
    if not (starter := os.fork()):
        try:
            Connection().take_socket()
        finally:
            os._exit(0)
    os.waitpid(starter, 0)
    return Connection().take_socket()


def run_relay() -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    address = Path(f"relay-{os.getpid()}.http")
    try:
        enter_folder()
        remove_dead_sockets("relay-*.http")
        daemon = _connect()
        relay = _Relay(str(address), daemon)
    except (Fault, OSError) as fault:
        print(fault, file=sys.stderr)
        return 1
    try:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        print(json.dumps({"socket": str(address.absolute())}), flush=True)
        with contextlib.suppress(OSError):
            while chunk := daemon.recv(_READ_BYTES):
                sys.stdout.buffer.write(chunk)
                sys.stdout.flush()
    finally:
        address.unlink(missing_ok=True)
    return 1
