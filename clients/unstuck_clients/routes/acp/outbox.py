"""What the proxy has to send, and the shapes of the messages that it writes itself."""

import re

from unstuck_protocol.envelope import Id, encode, notification, response

from ...printable import printable

# Whatever could open a link, an image, a tag, code or emphasis.
_MARKUP = re.compile(r"[\\`*<~]|(?<![^\W_])_|\](?=[(\[:])")


class Outbox:
    """Whole lines, in order."""

    def __init__(self) -> None:
        self.to_editor: list[bytes] = []
        self.to_agent: list[bytes] = []
        self.to_log: list[str] = []

    def update(self, session: str, kind: str, **fields: object) -> None:
        params = {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}
        self.to_editor.append(_line(notification("session/update", params)))

    def show(self, session: str, text: str) -> None:
        """Every editor shows the agent's messages, as Markdown."""
        escaped = _MARKUP.sub(r"\\\g<0>", "\n\n".join(map(printable, text.splitlines())))
        self.update(session, "agent_message_chunk", content={"type": "text", "text": f"\n\n{escaped}\n\n"})

    def answer_editor(self, id: Id, outcome: object) -> None:
        self.to_editor.append(_line(response(id, outcome)))

    def withdraw(self, id: Id) -> None:
        self.to_editor.append(_line(notification("$/cancel_request", {"requestId": id})))

    def answer_agent(self, id: Id, outcome: object) -> None:
        self.to_agent.append(_line(response(id, outcome)))

    def cancel(self, session: str) -> None:
        self.to_agent.append(_line(notification("session/cancel", {"sessionId": session})))

    def prompt(self, id: Id, session: str, text: str) -> None:
        params = {"sessionId": session, "prompt": [{"type": "text", "text": text}]}
        self.to_agent.append(_line({**notification("session/prompt", params), "id": id}))


def _line(message: object) -> bytes:
    return encode(message) + b"\n"
