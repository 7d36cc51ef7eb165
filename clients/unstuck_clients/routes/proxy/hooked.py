"""Tells whether unstuck's hooks watch an agent too. Then its calls are theirs to judge."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ... import hosts
from ..hook.runtime import folder
from ..hook.state import file_of

# A hook runs just before each request that adds something, and writes its session's file.
_JUST_NOW_S = 120
_HOSTS = hosts.names("hooks")


def hooks_watch(session_ids: Iterable[str]) -> bool:
    for session_id in session_ids:
        for host in _HOSTS:
            with suppress(OSError):
                if (
                    Path(folder(), file_of(f"{host}:{session_id}")).stat().st_mtime
                    > time.time() - _JUST_NOW_S
                ):
                    return True
    return False
