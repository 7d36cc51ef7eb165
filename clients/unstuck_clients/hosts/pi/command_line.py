from ..command_line import Syntax, flags

SYNTAX = Syntax(
    names=["pi", "pi-coding-agent"],
    streams=["--mode json"],
    resume=["--session", "{session}", "{message}"],
    reopen="pi --session {session}",
    switches=flags("""-p --print -c --continue -r --resume -nt --no-tools -nbt --no-builtin-tools -ne
        --no-extensions --no-mcp -ns --no-skills -np --no-prompt-templates --no-themes -nc
        --no-context-files --verbose -a --approve -na --no-approve --offline"""),
    dropped=flags("-c --continue -r --resume --session --session-id --fork"),
    unresumable=["--no-session"],
)
