from ..command_line import Syntax, flags

SYNTAX = Syntax(
    names=["codex"],
    subcommands=["exec", "e"],
    streams=["--json", "--experimental-json"],
    resume=["resume", "{session}", "{message}"],
    reopen="codex resume {session}",
    switches=flags("""--json --experimental-json --oss --full-auto --yolo --approve-for-me
        --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --trust --last --all
        --strict-config --skip-git-repo-check --ignore-user-config --ignore-rules"""),
    lists=["-i", "--image"],
    dropped=["--last", "--all", "-i", "--image"],
    unresumable=["--ephemeral", "--worktree", "review"],
)
