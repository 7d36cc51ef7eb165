"""What a host's hook event means, and what is to be said in return."""

from collections.abc import Sequence

from . import notices
from .reports import Json, Message


class HookStep:
    def __init__(
        self,
        *reports: Message,
        missed: Sequence[Message] = (),
        subagent: str | None = None,
        reaches_model: bool = False,
        reaches_person: bool = True,
        ends_run: bool = False,
        host_corrects: bool = False,
        finished: str | None = None,
    ) -> None:
        self.reports = reports
        # What happened earlier, and had no event of its own.
        self.missed = missed
        self.subagent = subagent
        # The answer to this event can add context, and can show a message.
        self.reaches_model = reaches_model
        self.reaches_person = reaches_person
        # Words for the model would make it run again.
        self.ends_run = ends_run
        # The host's own guard is about to warn the model, so we do not.
        self.host_corrects = host_corrects
        # A subagent that has come to its end.
        self.finished = finished

    @property
    def persons_prompt(self) -> str | None:
        """None if this is no prompt, or one that the host or another agent wrote."""
        prompts = (params for method, params in self.reports if method == "prompt" and not self.subagent)
        return next((str(it["text"]) for it in prompts if it["origin"] != "host"), None)


class HookAnswer:
    def __init__(self) -> None:
        # The agent may not go on. It may read these words.
        self.halt: str | None = None
        # Why, for the person: once, and again for each prompt that is refused.
        self.explanation: str | None = None
        # The prompt is not to reach the model, and the person is to read this.
        self.refusal: str | None = None
        self.for_model: list[str] = []
        self.for_person: list[str] = []
        self.corrects_main_agent = False
        # A correction is due, and this event cannot deliver it.
        self.holds_correction = False

    @property
    def shown(self) -> str:
        return "\n".join([*self.for_person, *filter(None, [self.explanation, self.refusal])])

    def as_output(self, event_name: str, *, keep_going: str | None) -> Json:
        """The answer in the hosts' shared shape. `keep_going` is the decision that prolongs a run."""
        if self.refusal:
            return {"decision": "block", "reason": self.shown}
        output: Json = {"systemMessage": self.shown} if self.shown else {}
        context = "\n\n".join(self.for_model)
        if self.halt:
            return output | {"continue": False, "stopReason": self.halt}
        if context and keep_going:
            return output | {"decision": keep_going, "reason": context}
        if context:
            output["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": context}
        return output

    def as_denial(self) -> Json:
        """For a host whose hooks cannot end a turn: the answer to an event before a call."""
        denial = {"permissionDecision": "deny", "permissionDecisionReason": notices.DENIAL}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}
