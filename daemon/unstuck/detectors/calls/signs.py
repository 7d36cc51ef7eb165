"""The words by which a result, in lower case, tells that something is alive or has ended."""

import re

from .call import Request


def any_word(words: str) -> re.Pattern[bytes]:
    """Matches whole words, and not a part of a path or an identifier."""
    return re.compile(rf"(?<![\w/.-])(?:{words})(?![\w/-]|\.\w)".encode(), re.X | re.M)


_ALIVE = any_word(
    r"""(?:is|are|currently|process|job|task)\ (?:running|building|processing|working|starting|alive|active)
      |pending|queued|in[ _-]?progress|containercreating|not\ (?:yet\ )?(?:ready|finished|done|complete\w*)
      |still\ (?:alive|active|busy|[a-z]+(?<!fail)(?<!miss)ing)|(?:running|alive)"?:\ ?true
      |(?:done|finished|ready)"?:\ ?false|(?:status|state)\W{1,4}running
      |202\ accepted|\A202\Z|(?:http[/\d.]*|status|code)\W{1,4}202"""
)
# "Under way" and "please wait" in other common languages.
_ALIVE_ABROAD = re.compile(
    "läuft|in bearbeitung|bitte warten|en curso|en proceso|en progreso|en cours|en attente|in corso"
    "|em andamento|ыполняется|в процессе|正在"
    "|[进進运運执執処实実处][行理]中|稍候|(?:진행|실행|처리) ?중".encode()
)
_THROTTLED = any_word(
    r"429|too\ many\ requests|rate[ _-]?limit\w*|retry[ _-]after|throttl\w+|try\ again\ (?:in|later)"
)
_TIMED_OUT = any_word(r"timed[ _]out|timeout")
_BUSY = any_word(
    r"""(?:running|building|processing|starting|waiting|deploying|provisioning|initiali[sz]ing|creating)
        (?=[ ]*(?:$|[^\w ?])|[ ]{2}|\ (?:for|since|on)\b|\ \d+\ {2}|\ \d+[smh]\b)"""
)
_UNDER_WAY = re.compile(
    rb"(?<![\d.])\d\d?(?:\.\d+)? ?%(?!\])|no new output|\b(?:eta|yet)\b|s remaining|ing\b[^\n]{0,60}\.\.\.\Z"
)
_ASSERTION = re.compile(rb"^.*(?:assert|expect|==|(?<![/\d])\d+ pending).*", re.M)
_ENDED = any_word(
    r"""exited|terminated|killed|defunct|crashed|no\ longer\ running|not\ running|exit[ _]code\W{1,3}\d+
      |(?:job|process|task|command|build|session|shell|run|agent|status|state|already|has)
        [^\n]{0,24}?(?<!not\ )(?<!%\ )\b
        (?:finished|completed?|done|ended|stopped|succeeded|success|cancell?ed|dead)"""
)
_ENDED_ABROAD = re.compile(
    r"(?<!nicht )(?:abgeschlossen|beendet)|(?<!pas )terminée?\b"
    r"|(?:ha|está|foi) (?:finaliz|termin|complet)ad[oa]"
    r"|已(?:完成|结束|結束)|(?:完了|終了)しました".encode()
)
_BARE_END = re.compile(rb"\W*(?:ok|done|finished|completed?|succe(?:ss|eded)|ready|healthy|stopped)\W*")
# A host's own word on a job outranks whatever the job has printed.
_TAGGED_ALIVE = re.compile(rb"<status>(?:running|pending)<")


def has_ended(request: Request, text: bytes) -> bool:
    """A bare "done" answers a poll, but to any other call it is only a receipt."""
    asks = request.polls and not request.pauses
    return bool(_ENDED.search(text) or _ENDED_ABROAD.search(text) or (asks and _BARE_END.fullmatch(text)))


def is_alive(request: Request, edges: bytes, status: bytes, failed: bool, ended: bool) -> bool:
    if _TAGGED_ALIVE.search(edges) or (request.awaits and _TIMED_OUT.search(status)):
        return True
    if failed:  # "timed out waiting" and "expected pending" are no signs of life
        return _ALIVE.search(_ASSERTION.sub(b"", status)) is not None
    if _ALIVE.search(status) or _BUSY.search(status):
        return True
    return not ended and bool(_UNDER_WAY.search(status) or _ALIVE_ABROAD.search(status))


def is_throttled(status: bytes) -> bool:
    return _THROTTLED.search(status) is not None
