"""Groups a run's reports into the steps that a scan counts."""

from collections.abc import Iterable

from unstuck.for_clients import MARKER
from unstuck_protocol import (
    ContextCompacted,
    Prompt,
    Report,
    RunEnd,
    SessionControl,
    StreamDelta,
    StreamEnd,
    ToolResult,
)
from unstuck_protocol.reports import Params

from ..apis.messages import add_message
from ..builder import ReportBuilder
from ..fields import Tokens, as_record
from .run import SESSION, Run, Step
from .unread import account_for_unmatched, signs_of_calls


class Steps(list[Step]):
    """Each prompt, response and tool result is a step, as in the protocol. So is a run with none of them."""

    def __init__(self) -> None:
        self._early: list[Params] = []
        self._under_way: StreamDelta | None = None
        self._run_over = True

    def add(self, report: Params) -> None:
        under_way, begins = self._under_way, False
        match report:
            case StreamDelta():
                begins, self._under_way = under_way is None or under_way.response != report.response, report
            case StreamEnd():
                begins, self._under_way = under_way is None, None
            case Prompt() | ToolResult() | RunEnd():
                begins, self._under_way = self._run_over or not isinstance(report, RunEnd), None
        self._run_over = isinstance(report, RunEnd) or (self._run_over and not begins)
        if begins:
            self.append(Step([] if self else self._early))
        (self[-1].reports if self else self._early).append(report)


class StepBuilder(ReportBuilder):
    """Each prompt, response, result and compaction is a step, unless `begin_step` sets the steps."""

    def __init__(self) -> None:
        super().__init__(SESSION)
        self._steps: list[Step] = []
        self._own_steps = self._deliberate = False
        self._latest = self._response = Step()

    def begin_step(self) -> None:
        """All that follows belongs to one new step: a message list keeps its own numbering."""
        self._own_steps = True
        self._steps.append(Step())

    def spent(self, tokens: Tokens | None) -> None:
        self._response.tokens = tokens or self._response.tokens

    def injected(self, text: str, *, deliberate: bool = False) -> None:
        """A run that is `deliberate` does not count as a repeat of the runs before."""
        super().injected(text)
        self._deliberate = self._injected is not None and (deliberate or self._deliberate)

    def restarted(self) -> None:
        self.prompt(None)
        self._latest.restart = True

    def compacted(self) -> None:
        # Hosts write both a boundary and a summary.
        if ContextCompacted(SESSION) not in self._latest.reports[:1]:
            super().compacted()

    def finish(self, name: str | None = None, notes: Iterable[str] = ()) -> Run:
        # The session ended before the model could answer our message.
        if self._injected and self._injected.startswith(MARKER):
            self.prompt(self._injected, "host", steers=True)
        self.infer_run_end()
        return account_for_unmatched(Run(self._steps, name or None, list(notes)), self.unmatched_results)

    def _respond(self) -> None:
        super()._respond()
        self._response = self._step(begins=True)

    def _add(self, report: Report) -> None:
        # The end of a response, a turn or a run belongs to the last step that the agent took.
        if isinstance(report, StreamDelta | Prompt | ToolResult | ContextCompacted):
            self._step(begins=not isinstance(report, StreamDelta))
        if isinstance(report, Prompt) and self._deliberate:
            self._deliberate = False
            if report.origin == "host":
                self._latest.reports.append(SessionControl(SESSION, "ignore-next-run"))
        self._latest.reports.append(report)

    def _step(self, *, begins: bool) -> Step:
        if begins and not self._own_steps:
            self._steps.append(Step(time=self.now))
        self._latest = self._steps[-1]
        return self._latest


def read_messages(messages: Iterable[object]) -> Run:
    """Step n is message n."""
    builder = StepBuilder()
    unknown = []
    for message in messages:
        builder.begin_step()
        if not add_message(builder, as_record(message)):
            unknown.append(message)
    run = builder.finish(
        notes=[f"messages of an unknown kind were left out: {len(unknown):,}"] * bool(unknown)
    )
    if any(signs_of_calls(unknown)):
        run.unread = "messages of an unknown kind hold tool calls"
    elif unknown and not any(isinstance(it, StreamDelta) for step in run.steps for it in step.reports):
        run.unread = "it has no response that scan can read, and messages of an unknown kind"
    return run
