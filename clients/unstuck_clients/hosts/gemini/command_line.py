from ..command_line import Syntax, flags

SYNTAX = Syntax(
    names=["gemini", "gemini-cli"],
    streams=["--output-format stream-json", "-o stream-json"],
    resume=["--resume", "{session}", "--prompt", "{message}"],
    reopen="gemini --resume {session}",
    prompt_flags=["-p", "--prompt"],
    switches=flags("""-d --debug -s --sandbox -y --yolo --skip-trust --screen-reader --raw-output
        --accept-raw-output-risk"""),
    dropped=["-r", "--resume", "--session-id", "--session-file"],
    unresumable=["-w", "--worktree"],
    forgets_unanswered=True,
    variable_prefix="GEMINI_CLI_",  # on GitHub Actions
)
