"""A host's terminal interface, under a tmux server of the test's own."""

import subprocess
import time

WAIT_S = 90


class Terminal:
    def __init__(self, host, argv):
        self._host = host
        self._tmux("new-session", "-d", "-x", "200", "-y", "150", *argv)

    def _tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._host.root / "tmux", *arguments]
        options = {"cwd": self._host.cwd, "env": self._host.env, "encoding": "utf-8", "check": check}
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, **options).stdout

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-")

    @property
    def words(self):
        """All that is shown, however the lines were wrapped."""
        return " ".join(self.screen.split())

    def wait_until(self, condition):
        deadline = time.monotonic() + WAIT_S
        while not condition():
            assert time.monotonic() < deadline, self.screen
            time.sleep(0.3)

    def wait_for(self, text, times=1):
        self.wait_until(lambda: self.words.count(text) >= times)

    def wait_until_still(self):
        """A host at work keeps a spinner or a clock moving."""
        screens = []
        self.wait_until(lambda: screens.append(self.screen) or screens[-8:] == screens[-1:] * 8)

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def submit(self, text):
        # Claude Code puts a prompt that was refused back into its editor.
        self.press("C-u")
        if text.startswith("!"):
            self.press("-l", "!")
            time.sleep(0.5)
        text = text.removeprefix("!")
        shown = self.words.count(text)
        self.press("-l", text)
        self.wait_until(lambda: self.words.count(text) > shown)
        # Enter right after a burst of keys is taken for part of a paste.
        time.sleep(1)
        self.press("Enter")

    def close(self):
        self._tmux("kill-server", check=False)
