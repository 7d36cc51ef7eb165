"""Puts the parts of `unstuck run` together."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from unstuck.for_clients import Config, load_config

from .announcer import Announcer
from .output_queue import OutputQueue
from .plan import Plan
from .process_launcher import ProcessLauncher
from .supervisor import Supervisor


def supervise(plan: Plan, flags: Mapping[str, Any], events: BinaryIO | None) -> int:
    config = Config({"unattended": True}).under(load_config(Path(), flags))
    output = OutputQueue()
    announcer = Announcer(output.write_line, events, os.environ)
    for warning in config.warnings:
        announcer.say(warning)
    launcher = ProcessLauncher(output, replays_input=plan.may_start_over)
    outcome = None
    try:
        outcome = Supervisor(plan, config, launcher, announcer.tell).run()
    finally:
        launcher.close(halted=outcome is None or outcome.halted)
    return outcome.status
