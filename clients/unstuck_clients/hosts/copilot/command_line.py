from ..command_line import Syntax, flags

SYNTAX = Syntax(
    names=["copilot"],
    streams=["--output-format json"],
    resume=["--resume={session}", "--prompt", "{message}"],
    reopen="copilot --resume={session}",
    prompt_flags=["-p", "--prompt"],
    # The prompt always has a flag, so no switch can be mistaken for one that takes it.
    switches=[],
    lists=flags("""--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars
        --allow-url --deny-url"""),
    dropped=flags("-r --resume --session-id -n --name --attachment"),
    unresumable=["--continue", "--connect"],
    naming_flags=["--session-id", "--resume", "-r"],
)
