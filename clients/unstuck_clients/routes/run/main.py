"""Puts the parts of `unstuck run` together."""

import math
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from unstuck.for_clients import Config, load_config
from unstuck_protocol import Stopped

from ... import hosts
from ...hosts.command_line import missing_stream_flag, streaming_host, with_conversation, with_stream
from ..event_text import may_repeat_line
from .announcer import Announcer
from .outcome import Outcome
from .output_queue import OutputQueue
from .plan import Plan
from .process_launcher import ProcessLauncher
from .restored_output import RestoredOutput
from .summary import Summary, Tally
from .supervisor import Supervisor


def supervise(plan: Plan, flags: Mapping[str, Any], events: BinaryIO | None) -> int:
    started = time.time()
    config = Config({"unattended": True}).under(load_config(Path(), flags))
    output, restored = OutputQueue(), None
    if rewritten := with_stream(plan.argv):
        plan, restored = replace(plan, argv=rewritten[0]), RestoredOutput(rewritten[1], output)
    if named := with_conversation(plan.argv, str(uuid4())):
        plan = replace(plan, argv=named[0], conversation=named[1])
    announcer = Announcer(output.write_line, events, os.environ, config.notify)
    for warning in (*config.warnings, *_blind_spots(plan)):
        announcer.say(warning)
    launcher = ProcessLauncher(output, restored, replays_input=plan.may_start_over)
    outcome = None
    try:
        # The announcer notifies, since it hears only of the verdicts that are carried out.
        supervisor = Supervisor(plan, replace(config, notify=None), launcher, announcer.tell, started)
        announcer.whereabouts = supervisor.watch.session.whereabouts
        outcome = supervisor.run()
        # A guard inside the command has run the settings file's command already.
        if outcome.stop and (not outcome.from_inside or flags.get("notify_command")):
            announcer.notify(Stopped(*supervisor.watch.session.view.stamp, outcome.stop, False))
        if outcome.stop and supervisor.watch.could_not_correct:
            cause = "its output gave no id for {session}" if plan.resume_with else "see --resume-with"
            announcer.say(f"The agent got no correction, because it cannot be resumed: {cause}.")
        if outcome.stop and (patterns := supervisor.watch.patterns_to_allow(launcher.now())):
            announcer.say(
                f"If the repeating is intended, put this in unstuck.toml: {may_repeat_line(patterns)}"
            )
        summary = _summary(announcer.tally, outcome, plan, supervisor, time.time() - started)
        announcer.conclude(summary)
        if summary.outcome == "gave-up":
            launcher.end_leftovers()
    finally:
        launcher.close(halted=outcome is None or outcome.halted)
    return outcome.status


def _blind_spots(plan: Plan) -> Iterator[str]:
    if flag := missing_stream_flag(plan.argv):
        yield f"Without {flag} on this command, only a guard installed in the agent can see its calls."
    if plan.max_tokens == math.inf:
        return
    host = streaming_host(plan.argv)
    if host is None:
        yield "--max-tokens cannot hold unless the command prints an agent's JSON stream, with its usage."
    elif host in hosts.names("stream") and (caveat := hosts.load(host, "stream").TRANSLATOR.token_caveat):
        yield caveat


def _summary(
    tally: Tally, outcome: Outcome, plan: Plan, supervisor: Supervisor, duration_s: float
) -> Summary:
    watch = supervisor.watch
    where = watch.session.whereabouts
    return tally.summary(
        outcome,
        duration_s=duration_s,
        steps=watch.steps,
        tokens=watch.tokens,
        retries=supervisor.retries,
        saw_calls=watch.reader.translator is not None,
        resume=plan.reopening(where.host, where.session),
    )
