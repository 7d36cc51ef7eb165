"""`unstuck run`."""

import math
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from unstuck.for_clients import MAX_PAUSE_S, parse_duration

from .options import settings_option


def _duration(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    seconds = parse_duration(text.strip()) or parse_duration(f"{text.strip()}s")
    if not seconds or seconds > MAX_PAUSE_S:
        raise click.BadParameter(
            f"expected a time such as 90s or 1h30m, above 0 and up to 168h; got {text!r}"
        )
    return seconds


def _template(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    if "{message}" not in text:
        raise click.BadParameter("expected a command that holds {message}")
    try:
        return shlex.split(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command(context_settings={"allow_interspersed_args": False}, options_metavar="[OPTIONS] --")
@click.option("--max-time", callback=_duration, metavar="TIME", help="Stop after this long, waits included.")
@click.option(
    "--max-steps",
    type=click.IntRange(min=1),
    metavar="N",
    help="Stop after this many prompts, responses and tool results. Plain text is one response.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="Stop after this many tokens, read and written, where the command reports them.",
)
@click.option(
    "--idle-timeout", callback=_duration, metavar="TIME", help="Stop after this long with no output."
)
@click.option(
    "--every", callback=_duration, metavar="TIME", help="Run in rounds, with this pause between them."
)
@click.option(
    "--resume-with",
    callback=_template,
    metavar="TEMPLATE",
    help="The command that resumes the agent, with {message} and, if it needs one, {session}.",
)
@click.option(
    "--restart",
    is_flag=True,
    help="After a passing provider error, start a command that cannot be resumed over again.",
)
@click.option(
    "--events",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the events to this file, as JSON lines.",
)
@settings_option
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    command: tuple[str, ...],
    max_time: float | None,
    max_steps: int | None,
    max_tokens: int | None,
    idle_timeout: float | None,
    every: float | None,
    resume_with: list[str] | None,
    restart: bool,
    events: Path | None,
    flags: dict[str, Any],
) -> None:
    """Supervise a headless agent. Exits with 3 after a stop, and never with 0 after giving up on an error."""
    if sys.platform == "win32":
        raise click.UsageError("unstuck run needs Unix process groups; on Windows, use WSL")
    from ..routes.run.main import supervise
    from ..routes.run.output_queue import fill_standard_streams
    from ..routes.run.plan import Plan

    plan = Plan(
        command,
        resume_with,
        restart,
        every,
        max_time_s=max_time or math.inf,
        max_steps=max_steps or math.inf,
        idle_timeout_s=idle_timeout or math.inf,
        max_tokens=max_tokens or math.inf,
    )
    fill_standard_streams()
    with ExitStack() as stack:
        try:
            file = stack.enter_context(events.open("wb", buffering=0)) if events else None
        except OSError as error:
            raise click.BadParameter(f"{events}: {error.strerror}", param_hint="--events") from None
        sys.exit(supervise(plan, flags, file))
