"""The words by which a result, in lower case, tells how a call went and whether a job lives."""

import re

from . import any_word

EXIT = re.compile(rb"(?:exit(?:ed)?(?: with)?|return)[ _]?(?:code|status)\W{0,3}?(-?\d+)")
# What hosts put round a command's output.
WRAPPING = re.compile(
    rb"""<returncode>-?\d+|</?[a-z_]+>|\(empty\)|^\{"output":|,\ ?"metadata":\ ?\{"exit_code[^}]*\}\}
      |^(?:process\ |command\ )?exit(?:ed\ with)?\ code:?\ -?\d+$
      |\(no\ output\)|^(?:output|stdout|stderr):|^[a-z ]+:\ \(none\)
      |^(?:wall\ time|chunk\ id|command|directory|original\ token\ count):.*""",
    re.X | re.M,
)
# Where a host has put a result that is too large to show.
KEPT_IN_FILE = re.compile(
    rb"((?:full output|(?:saved|written) (?:to|in))[a-z :]{1,30}?)(?:[/~]|[a-z]:\\)[^\n\]]+"
)
_COUNTED = rb"(?:\w*errors?|fail\w*|rejected|invalid|missing|unknown|running|pending|queued|remaining)"
ALL_WELL = re.compile(
    rb"""\b(?:(?:0|no|zero|without|not)\ (?:\w+\ )?%b|%b["']?[:=]\ ?(?:0|null|none|false|\[\]|""))"""
    % (_COUNTED, _COUNTED),
    re.X,
)
_MISSING_WORDS = r"not\ found|no\ such|does(?:\ not|n't)\ exist|404|enoent"
MISSING = any_word(_MISSING_WORDS)
FAILURE = any_word(
    rf"""[a-z]*errors?|[a-z]*exception|err|fail(?:ed|ing|ures?|s)?|fatal|panic|traceback
      |denied|refused|rejected
      |forbidden|unauthori[sz]ed|unavailable|invalid|unknown|unrecogni[sz]ed|unsupported
      |cannot|can't|unable\ to
      |could(?:\ not|n't)|timed\ out|not\ (?:allowed|permitted)|missing|expired|exceeded|too\ many\ requests
      |{_MISSING_WORDS}"""
)
WARNING = re.compile(rb"^.*\bwarn(?:ing)?\b.*", re.M)
NOTHING = any_word(
    r"""no\ (?:\w+\ )?(?:match\w*|results?|files?|findings?|hits|output|changes?
        |rows|items|messages|content|luck)
      |no\ [\w ]{1,30}\ found|nothing|none\ found|(?:found\ )?0\ (?:match\w*|results?|hits|rows)
      |empty|unchanged|did(?:\ not|n't)\ find|(?:results|items|matches|hits)"?:\ ?\[\]"""
)
CONFIRMS = any_word(r"ok|okay|done|true|success\w*|[a-z]{2,}ed|sent|written|set|screenshot|image")
PASSES = re.compile(r"pass|\bok\b|succe|✓|✅".encode())
BATCH = re.compile(
    rb"""\b(?:(?:delet|updat|remov|purg|migrat|mov|archiv)ed?|(?:process|import|backfill)ed)\W{1,3}[1-9]\d
      |\d\d\ (?:rows|records|items)\ (?:affected|deleted|updated|processed|migrated)""",
    re.X,
)
ALIVE = any_word(
    r"""(?:is|are|currently|process|job|task)\ (?:running|building|processing|working|starting|alive|active)
      |pending|queued|in[ _-]?progress|containercreating|not\ (?:yet\ )?(?:ready|finished|done|complete\w*)
      |still\ (?:alive|active|busy|[a-z]+(?<!fail)(?<!miss)ing)|(?:running|alive)"?:\ ?true
      |(?:done|finished|ready)"?:\ ?false|(?:status|state)\W{1,4}running
      |202\ accepted|\A202\Z|(?:http[/\d.]*|status|code)\W{1,4}202"""
)
# "Under way" and "please wait" in other common languages.
ALIVE_ABROAD = re.compile(
    "läuft|in bearbeitung|bitte warten|en curso|en proceso|en progreso|en cours|en attente|in corso"
    "|em andamento|ыполняется|в процессе|正在"
    "|[进進运運执執処实実处][行理]中|稍候|(?:진행|실행|처리) ?중".encode()
)
THROTTLED = any_word(
    r"429|too\ many\ requests|rate[ _-]?limit\w*|retry[ _-]after|throttl\w+|try\ again\ (?:in|later)"
)
TIMED_OUT = any_word(r"timed[ _]out|timeout")
BUSY = any_word(
    r"""(?:running|building|processing|starting|waiting|deploying|provisioning|initiali[sz]ing|creating)
        (?=[ ]*(?:$|[^\w ?])|[ ]{2}|\ (?:for|since|on)\b|\ \d+\ {2}|\ \d+[smh]\b)"""
)
UNDER_WAY = re.compile(
    rb"(?<![\d.])\d\d?(?:\.\d+)? ?%(?!\])|no new output|\b(?:eta|yet)\b|s remaining|ing\b[^\n]{0,60}\.\.\.\Z"
)
ASSERTION = re.compile(rb"^.*(?:assert|expect|==|(?<![/\d])\d+ pending).*", re.M)
ENDED = any_word(
    r"""exited|terminated|killed|defunct|crashed|no\ longer\ running|not\ running|exit[ _]code\W{1,3}\d+
      |(?:job|process|task|command|build|session|shell|run|agent|status|state|already|has)
        [^\n]{0,24}?(?<!not\ )(?<!%\ )\b
        (?:finished|completed?|done|ended|stopped|succeeded|success|cancell?ed|dead)"""
)
ENDED_ABROAD = re.compile(
    r"(?<!nicht )(?:abgeschlossen|beendet)|(?<!pas )terminée?\b"
    r"|(?:ha|está|foi) (?:finaliz|termin|complet)ad[oa]"
    r"|已(?:完成|结束|結束)|(?:完了|終了)しました".encode()
)
BARE_END = re.compile(rb"\W*(?:ok|done|finished|completed?|succe(?:ss|eded)|ready|healthy|stopped)\W*")
# A host's own word on a job outranks whatever the job has printed.
TAGGED_ALIVE = re.compile(rb"<status>(?:running|pending)<")
LABELLED = re.compile(
    rb"""(?<![a-z])(
        (?:attempts?|retry|retries|try|tries|poll|check|request|req|call|run|iteration|tick|seq|counter
          |(?:p|pg|uu|gu|request|trace|span|session|run|job|task|agent|message|correlation)?id
          |ref|trace|nonce|agent|job|session|seed|ts|time(?:stamp)?|elapsed|duration|took|latency|uptime)
        (?:_[a-z]{1,12})?["']?[ :=\#_-]{1,3}["']?
    )[a-z_-]{0,24}+\d[\w.:-]*+(?!%)""",
    re.X,
)
POSITION = re.compile(
    rb"""(?:page|offset|cursor|token|next)(?:_[a-z]{1,12})?["']?[ :=]{1,3}["']?[\w=+/%-]+"""
)
