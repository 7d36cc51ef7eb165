"""What each request does. Its events are sent before its result."""

import functools

from unstuck_protocol import (
    PROTOCOL_VERSION,
    CheckpointRecord,
    CommandResult,
    ControlAck,
    ErrorClassify,
    Event,
    Round,
    RoundsStart,
    RoundsStop,
    SessionCommand,
    SessionConfigure,
    SessionControl,
)
from unstuck_protocol.reports import SessionParams
from unstuck_protocol.requests import (
    CheckpointFields,
    Initialize,
    InitializeResult,
    Request,
    SessionsList,
    SessionsResult,
    SessionSummary,
    Shutdown,
)

from ..session.commands import run_command
from ..settings.values import check_settings, resolve_settings
from ..unattended.retry import diagnose
from .hub import Hub
from .peer import Peer
from .table import Entry


def answer_request(hub: Hub, peer: Peer, params: Request, now: float) -> object:
    table = hub.table
    match params:
        case Initialize():
            peer.settings = check_settings(params.settings or {})
            peer.capabilities = params.capabilities or peer.capabilities
            return InitializeResult(PROTOCOL_VERSION, _daemon_version(), list(table.default_config.warnings))
        case Shutdown():
            hub.give_up_on(peer, now)
            return None
        case SessionsList():
            return SessionsResult([_summary(entry, now) for entry in table.entries.values()])
        case ErrorClassify():
            known = None if params.session is None else table.entries.get(params.session)
            settings = (
                known.session.settings
                if known
                else resolve_settings(table.default_config.values, peer.settings)
            )
            return diagnose(params.message, params.status, settings, now)
        case _:
            return _answer_for_session(hub, peer, params, now)


def _answer_for_session(hub: Hub, peer: Peer, params: SessionParams, now: float) -> object:
    entry = hub.table.open(params.session, peer, now)
    session = entry.session
    if not entry.owner.connected:
        entry.owner = peer
    events: list[Event] = []
    result: object = None
    match params:
        case SessionConfigure():
            config = None if params.cwd is None else hub.table.config_for(params.cwd, peer)
            events = session.configure(params.settings or {}, config)
            entry.cwd = params.cwd or entry.cwd
        case SessionCommand():
            message, events = run_command(session, params.text, now)
            result = CommandResult(message, session.status())
        case SessionControl():
            events = session.control(params.action, params.source)
            result = ControlAck(
                session.name, params.action, params.source, session.guard.state, session.guard.epoch
            )
        case RoundsStart():
            events = session.start_rounds(params.text, params.pause_s or 0.0, now)
        case RoundsStop():
            events = session.stop_rounds()
        case CheckpointRecord():
            events = session.record_checkpoint(
                CheckpointFields(params.level, params.scope, params.state, params.next)
            )
    peer.send_events(events)
    # The host's status line follows what a person does from another terminal.
    if entry.owner is not peer and not entry.owner.clogged:
        entry.owner.send_events(event for event in events if not isinstance(event, Round))
    hub.changed(entry, now)
    return result or session.status()


@functools.cache
def _daemon_version() -> str:
    # Slow to import, and a daemon that a hook waits for is never asked.
    from importlib.metadata import version

    return version("unstuck")


def _summary(entry: Entry, now: float) -> SessionSummary:
    guard = entry.session.guard
    idle_s = round(max(now - entry.active_at, 0.0), 1)
    return SessionSummary(
        entry.session.name,
        guard.state,
        guard.epoch,
        guard.corrections,
        guard.last_detection,
        entry.cwd,
        idle_s,
    )
