"""Tells a provider's error from an ordinary failure, for a command that reports neither.

The classifier takes any unknown error for a passing one, which is right only once a provider is known to
have spoken. So the burden of proof is the other way round here.
"""

import re

from unstuck.for_clients import matches
from unstuck_protocol import Settings

_KEPT_BYTES = 4096
_LINES = 3
_STACK_FRAME = re.compile(r"\s+at |\s*$")
_PROVIDER_ERROR = re.compile(
    r"""\bapi[ _]?(?:connection|timeout|status)?[ _]?error\b
      | \boverloaded_error\b | \b(?:model|server|api|provider|engine)s?\ (?:is|are)\ (?:\w+\ )?overloaded
      | \berror\W+overloaded | \brate[ _-]?limit(?:ed\b|[ _]?(?:error|exceeded|reached))
      | \busage\ limit | \bquota\ exceeded | \bexceeded\ your\ (?:\w+\ )?quota | \bresource_exhausted\b
      | \b(?:http(?:/[\d.]+)?|error|error\ code|status|status\ code)\W{1,3}(?:429|50[0234]|529)\b
      | \b(?:429\W+too\ many\ requests|502\W+bad\ gateway|503\W+service\ unavailable|529\W+overloaded)
      | \b504\W+gateway\ time | \bstream\ disconnected | \bunstuck_stopped\b""",
    re.VERBOSE | re.IGNORECASE,
)
# A failing test quotes whatever it was about.
_TEST_FAILURE = re.compile(r"assert|\bexpected\b|^(?:FAIL|not ok)|\b\d+ (?:failed|failing)\b", re.IGNORECASE)


class LastWords:
    def __init__(self) -> None:
        self._tails = {True: b"", False: b""}

    def add(self, data: bytes, *, stderr: bool) -> None:
        self._tails[stderr] = (self._tails[stderr] + data[-_KEPT_BYTES:])[-_KEPT_BYTES:]

    def provider_error(self, settings: Settings, *, stderr_only: bool) -> str | None:
        endings = [self._ending(stderr=True), "" if stderr_only else self._ending(stderr=False)]
        tests_failed = any(_TEST_FAILURE.search(line) for text in endings for line in text.splitlines())
        for text in filter(None, endings):
            by_user = any(matches(pattern, text) for pattern in settings.transient_patterns)
            if by_user or (_PROVIDER_ERROR.search(text) and not tests_failed):
                return text
        return None

    def _ending(self, *, stderr: bool) -> str:
        lines = self._tails[stderr].decode(errors="replace").splitlines()
        return "\n".join([line for line in lines if not _STACK_FRAME.match(line)][-_LINES:])
