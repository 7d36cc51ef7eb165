from ..command_line import Syntax, flags

SYNTAX = Syntax(
    names=["opencode", "opencode-ai"],
    subcommands=["run"],
    streams=["--format json"],
    resume=["--session", "{session}", "{message}"],
    reopen="opencode --session {session}",
    switches=flags("--print-logs --pure -c --continue --fork --share --thinking -i --interactive --auto"),
    lists=["-f", "--file"],
    dropped=flags("-c --continue -s --session --fork --command -f --file --title"),
    # Ending the client would not end the work on the server.
    unresumable=["--attach"],
)
