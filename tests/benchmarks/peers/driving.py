"""What the Python drivers share. __init__.py describes the requests and the answers."""

import json
import sys
import time


def serve(prepare, find_step):
    """`prepare` turns messages into the peer's own input, outside the timing."""
    for line in sys.stdin:
        prepared = prepare(json.loads(line)["messages"])
        start = time.process_time()
        step = find_step(prepared)
        seconds = time.process_time() - start
        print(json.dumps({"cut": None if step is None else [step, None], "seconds": seconds}), flush=True)
