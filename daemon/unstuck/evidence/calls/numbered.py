"""Finds the same script or request under a new number, with the same output."""

import re
from zlib import crc32

from ..seen import Seen
from .call import Change, Role, SeenCall

# A batch of numbered inputs gives one short message too. A long answer is more than that.
_LONG_ANSWER_BYTES = 200
_NUMBER = re.compile(rb"\d+")
_NUMBER_IN_A_NAME = re.compile(rb"(?<=[a-z_-])\d+")


class Numbered:
    def __init__(self) -> None:
        self._shapes = Seen(512)
        self._answers = Seen(512)
        self._wrote = self._repeated = False

    def repeats(self, call: SeenCall, asked: list[bytes], quiet: bytes) -> bool:
        request, result = call.request, call.result
        renumbered = not self._shapes.is_new(request.shape) and call.change is not Change.NONE
        wrote, repeated = self._wrote, self._repeated
        self._wrote = renumbered and request.role is Role.WRITE
        self._repeated = False
        if not renumbered or result.empty:
            return self._wrote and repeated
        if self._wrote and not request.shell:  # the next script counts if the last one changed nothing
            return repeated
        # Only the call's own number is noise. Any other may name another order, host or test.
        own = set(_NUMBER.findall(b" ".join(asked)))
        answer = _NUMBER_IN_A_NAME.sub(lambda found: b"" if found[0] in own else found[0], quiet)
        forms = {crc32(it, request.shape) for it in (quiet, answer)}
        same = self._answers.count_new(forms) < len(forms)
        own_script = wrote and not self._wrote
        self._repeated = same and (own_script or request.is_script or result.size >= _LONG_ANSWER_BYTES)
        return self._repeated
