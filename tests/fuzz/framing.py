"""Any bytes, in any pieces: no frame is over the limit, and a good frame that follows is found again."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["unstuck_protocol"]):
    from unstuck_protocol.framing import Headers, Lines

LIMIT = 200


def check(data):
    size, body = (data[0] + 1, data[1:]) if data else (1, b"")
    for framing in (Lines(LIMIT), Headers(LIMIT)):
        # The first frames after the damage may be lost with it.
        stream = body + framing.wrap(b"[1]") * 3 + framing.wrap(b"[2]")
        pieces = [framing.feed(stream[start : start + size]) for start in range(0, len(stream), size)]
        frames = [frame for piece in [*pieces, framing.finish()] for frame in piece]
        assert all(len(frame) <= LIMIT for frame in frames if isinstance(frame, bytes))
        assert frames[-1] == b"[2]", frames


if __name__ == "__main__":
    (Path(sys.argv[1]) / "seed").write_bytes(b"\x07Content-Length: 2\r\nContent-Type: x\r\n\r\n{}")
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
