"""The words in tools' names and argument names that hint at what a call is for."""

import re

from . import vocabulary

SHELLS = vocabulary("bash sh shell exec terminal sql")
INTERPRETERS = vocabulary("python ipython run execute eval")
PAGE_IN_URL = re.compile(r"[?&](?:page|offset|cursor|skip|after|page_?token)=[\w%=-]+", re.I)
COMMAND_KEYS = ("command", "cmd", "script", "code", "sql")
VERB_KEYS = ("command", "action", "operation", "method")
PLACE_KEYS = vocabulary("path paths file files filename dir directory folder url uri glob include")
PATTERN_KEYS = ("pattern", "regex", "query", "q", "search_term", "term", "keyword")
PAGE_KEYS = vocabulary("offset limit page cursor skip after start end range line lines")
PLAN_KEYS = vocabulary("todos plan")
CONTENT_KEYS = vocabulary("old new content contents patch diff edits replacement") | PLAN_KEYS
BRIEF_KEYS = vocabulary("prompt brief instructions")
REMARK_KEYS = vocabulary("explanation justification reason rationale purpose intent")
LABEL_KEYS = vocabulary("description title summary comment thought timeout timeout_ms")
PAUSE_VERBS = vocabulary("sleep wait await pause")
WAIT_KEYS = vocabulary("wait block yield")
POLL_VERBS = vocabulary("poll watch monitor output stdin logs")
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
JOB_OUTPUTS = (".out", ".output")
WORKERS = vocabulary("agent agents job task process")
STATUS_WORDS = vocabulary("status state progress health ready")
ROLE_VERBS = {
    "IDLE": "noop idle echo",
    "WRITE": "write edit replace patch create insert append update delete remove rename save set add send",
    "MOVE": "scroll swipe click press key tap next step advance move screenshot computer",
    "SEARCH": "grep search find glob rg ripgrep",
    "READ": "read view cat open",
    "LOOK": "list ls get fetch query show lookup status check",
    "DELEGATE": "agent subagent delegate spawn handoff",
}
