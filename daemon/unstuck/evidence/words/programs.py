"""The programs and options that hint at what a shell command is for."""

import re

from . import vocabulary

QUERY = re.compile(r"\s*(?:select|show|desc|describe|explain)\s", re.I)
PRINTS_LITERAL = re.compile(
    r"""\s*(?:(?:python3? -c|node -e) ["'])?"""
    r"""(?:pass|(?:print|console\.log)\((?:\d*|"[^"]*"|'[^']*')\));?["']?\s*"""
)
STATUS_PATH = re.compile(r"[/_-](?:status|progress|healthz?|readyz?)(?:\.\w+)?(?:[/?\"']|$)")
ASKS_STATUS = re.compile(
    r"(?:(?:[\w.-]+ ){0,3}(?:status|logs|describe-[\w-]+)|(?:docker|podman)(?:[ -]compose)? (?:ps|inspect)"
    r"|(?:kubectl|oc)(?: -\S+(?: \S+)?){0,3} (?:get|describe)|gh (?:run (?:view|list|watch)|pr checks)"
    r"|tmux capture-pane)(?: |$)"
)
TIMES = re.compile(r"(?:^|[;&|(] ?|/)(?:time|hyperfine|perf|ab|wrk) |timeit|bench|%\{time_")
PREFIXES = vocabulary("sudo time do then else while until if !")
SAYERS = vocabulary(": true echo printf exit write-host write-output")
SLEEPERS = vocabulary("sleep start-sleep wait watch")
WATCHERS = vocabulary("ps pgrep jobs squeue sacct qstat journalctl nvidia-smi")
READERS = vocabulary("cat head tail nl sed less more bat get-content")
GREPS = vocabulary("grep egrep fgrep rg ag ack select-string")
FINDERS = vocabulary("find fd locate")
VIEWERS = vocabulary("ls tree wc sort uniq cut tr awk stat file du diff pwd which jq echo true")
WRITERS = vocabulary("tee mv cp rm ln mkdir rmdir touch chmod chown patch apply_patch edit create")
FILTERS = SAYERS | READERS | GREPS | VIEWERS | {"tee"}
NOT_ASKERS = SAYERS | READERS | GREPS | FINDERS | VIEWERS | {"git", "hg", "svn", "jj"}
GIT_VIEWERS = vocabulary("status diff log show blame")
GIT_WRITERS = vocabulary("add am apply checkout commit mv reset restore revert rm stash switch")
FIND_ACTIONS = vocabulary("-exec -execdir -delete")
FIND_PATTERNS = vocabulary("-name -iname -path -ipath -regex -iregex")
OPTIONS_WITH_VALUE = vocabulary("-A -B -C -m -t -g --type --glob --include --exclude")
