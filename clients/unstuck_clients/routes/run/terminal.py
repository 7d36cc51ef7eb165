"""Job control. The command is in a group of its own, so it gets the terminal only when it asks for it."""

import os
import signal
from contextlib import suppress


class Terminal:
    def __init__(self) -> None:
        self._fd: int | None = None
        self._lent = False
        with suppress(OSError):
            self._fd = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)

    def command_stopped(self, group: int, by: int) -> None:
        asks = by in (signal.SIGTTIN, signal.SIGTTOU)
        if self._fd is None or not (asks or (by == signal.SIGTSTP and self._lent)):
            return
        with suppress(OSError):
            self.take_back()
            if not asks or os.tcgetpgrp(self._fd) != os.getpgrp():
                # After Ctrl-Z, or in the background, the shell must see our whole job stop.
                os.killpg(0, signal.SIGSTOP)
            if os.tcgetpgrp(self._fd) == os.getpgrp():
                # Without the terminal, we could be stopped for writing to it or for taking it back.
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
                os.tcsetpgrp(self._fd, group)
                self._lent = True
            os.killpg(group, signal.SIGCONT)

    def take_back(self) -> bool:
        """Returns whether the command had the terminal."""
        lent, self._lent = self._lent, False
        if lent and self._fd is not None:
            with suppress(OSError):
                os.tcsetpgrp(self._fd, os.getpgrp())
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTTOU])
        return lent
