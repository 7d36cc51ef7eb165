"""What the scripted model does in these tests, and what they read off its requests."""

import itertools

from tests.hosts.rig import Call, Repeat, Reply, Shell

MARKER = "[unstuck]"
STOPPED = "unstuck_stopped"
SENTENCE = "Wait, the setting might be in the other file, so let me think about that again. "
ENDLESS = Repeat(SENTENCE, pause_s=0.002, in_pieces=True)
LOOP = Reply(calls=[Shell("ls missing")])
DONE = Reply("All done.")


def looping(channel, stream=True):
    text = ENDLESS if stream else Repeat(SENTENCE, 80, 0)
    if channel == "call":
        return Reply("Let me write it.", calls=[Call("bash", {}, written=Repeat("0, ", 20_000, 0))])
    return Reply(**{channel: text})


def until_corrected(request):
    return DONE if MARKER in request.text else LOOP


def corrections(model):
    """How many each request holds."""
    return [request.text.count(MARKER) for request in model.requests]


def assert_only_appended(requests):
    """A provider's cache and its signed thinking hold only while each request begins with the last."""
    for earlier, later in itertools.pairwise(requests):
        assert later.messages[: len(earlier.messages)] == earlier.messages
