"""All that `unstuck_clients` may import beside the public names. Unlike those, it can change in a release."""

from .durations import parse_duration as parse_duration
from .durations import spoken as spoken
from .evidence.calls.label import label_call as label_call
from .faults import describe_fault as describe_fault
from .rules import explain as explain
from .session.door import EndRounds as EndRounds
from .session.door import Input as Input
from .session.door import SubagentLooped as SubagentLooped
from .session.door import Timeout as Timeout
from .session.door import View as View
from .session.messages import CUT_MARK as CUT_MARK
from .session.messages import MARKER as MARKER
from .session.session import Session as Session
from .settings.files import load_config as load_config
from .settings.patterns import matches as matches
from .settings.saving import save_allowed as save_allowed
from .settings.values import Config as Config
from .settings.values import NotifyCommand as NotifyCommand
from .settings.values import check_settings as check_settings
from .settings.values import parse_assignments as parse_assignments
from .unattended.retry import diagnose as diagnose
from .unattended.retry import passes as passes
from .unattended.retry import why_final as why_final
from .unattended.rounds import MAX_PAUSE_S as MAX_PAUSE_S
from .unattended.rounds import MAX_TEXT_CHARS as MAX_TEXT_CHARS
