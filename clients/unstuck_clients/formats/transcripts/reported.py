"""Groups reports that a host sent, or that a stream was translated into, into steps."""

from collections.abc import Iterable

from unstuck_protocol import Prompt, RunEnd, StreamDelta, StreamEnd, ToolResult
from unstuck_protocol.reports import Params

from .run import Step


def steps_of(reports: Iterable[Params]) -> list[Step]:
    """Each prompt, response and tool result is a step, as in the protocol. So is a run with none of them."""
    steps: list[Step] = []
    early: list[Params] = []
    under_way: StreamDelta | None = None
    run_over = True
    for report in reports:
        match report:
            case StreamDelta():
                begins = under_way is None or under_way.response != report.response
                under_way = report
            case StreamEnd():
                begins, under_way = under_way is None, None
            case Prompt() | ToolResult():
                begins, under_way = True, None
            case RunEnd():
                begins, under_way = run_over, None
            case _:
                begins = False
        run_over = isinstance(report, RunEnd) or (run_over and not begins)
        if begins:
            steps.append(Step([] if steps else early))
        (steps[-1].reports if steps else early).append(report)
    return steps
