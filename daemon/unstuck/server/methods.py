"""What each request does. Its events are sent before its result."""

import functools

from unstuck_protocol import PROTOCOL_VERSION, Replied, Round, requests
from unstuck_protocol.reports import SessionParams
from unstuck_protocol.requests import SessionSummary

from ..settings.values import check_settings, resolve_settings
from ..unattended.retry import diagnose
from .hub import Hub
from .peer import Peer
from .table import Entry


def answer_request(hub: Hub, peer: Peer, params: requests.Request, now: float) -> object:
    table = hub.table
    match params:
        case requests.Initialize():
            peer.settings = check_settings(params.settings or {})
            peer.capabilities = params.capabilities or peer.capabilities
            warnings = list(table.default_config.warnings)
            return requests.InitializeResult(PROTOCOL_VERSION, _daemon_version(), warnings)
        case requests.Shutdown():
            hub.give_up_on(peer, now)
            return None
        case requests.SessionsList():
            return requests.SessionsResult([_summary(entry, now) for entry in table.entries.values()])
        case requests.ErrorClassify():
            known = None if params.session is None else table.entries.get(params.session)
            defaults = resolve_settings(table.default_config.values, peer.settings)
            settings = known.session.view.settings if known else defaults
            return diagnose(params.message, params.status, settings, now, table.default_config.zone)
        case _:
            return _answer_for_session(hub, peer, params, now)


def _answer_for_session(hub: Hub, peer: Peer, params: SessionParams, now: float) -> object:
    entry = hub.table.open(params.session, peer, now)
    session = entry.session
    if not entry.owner.connected:
        entry.owner = peer
    events = entry.handle(params, now)
    result: object = None
    match params, events:
        case requests.SessionConfigure(cwd=str(cwd)), _:
            events += session.handle(hub.table.config_for(cwd, peer), now)
            entry.cwd = cwd or entry.cwd
        case requests.SessionCommand(), [*events, Replied(message=message)]:
            result = requests.CommandResult(message, session.status())
        case requests.SessionControl(action=action, source=source), _:
            result = requests.ControlAck(session.name, action, source, session.view.state, session.view.epoch)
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
    it, idle_s = entry.session.status(), round(max(now - entry.active_at, 0.0), 1)
    rest = it.detection, entry.cwd, idle_s, it.total_corrections, it.total_stops
    return SessionSummary(it.session, it.state, it.epoch, it.corrections, *rest)
