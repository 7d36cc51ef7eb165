"""What a host's hook event means, and what is to be said in return."""

from .reports import Json, Message


class HookStep:
    def __init__(
        self,
        *reports: Message,
        subagent: str | None = None,
        reaches_model: bool = False,
        ends_run: bool = False,
        host_corrects: bool = False,
        finished: str | None = None,
    ) -> None:
        self.reports = reports
        self.subagent = subagent
        # The answer to this event can add context.
        self.reaches_model = reaches_model
        # Words for the model would make it run again.
        self.ends_run = ends_run
        # The host's own guard is about to warn the model, so we do not.
        self.host_corrects = host_corrects
        # A subagent that has come to its end.
        self.finished = finished


class HookAnswer:
    def __init__(self) -> None:
        self.stop: str | None = None
        self.for_model: list[str] = []
        self.for_person: list[str] = []
        self.corrects_main_agent = False

    def as_output(self, event_name: str, *, keep_going: str | None) -> Json:
        """The answer in the hosts' shared shape. `keep_going` is the decision that prolongs a run."""
        output: Json = {"systemMessage": "\n".join(self.for_person)} if self.for_person else {}
        context = "\n\n".join(self.for_model)
        if self.stop:
            return output | {"continue": False, "stopReason": self.stop}
        if context and keep_going:
            return output | {"decision": keep_going, "reason": context}
        if context:
            output["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": context}
        return output
