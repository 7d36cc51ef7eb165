from ..command_line import Syntax, flags

SYNTAX = Syntax(
    names=["claude", "claude-code"],
    streams=["--output-format stream-json"],
    resume=["--resume", "{session}", "{message}"],
    reopen="claude --resume {session}",
    switches=flags("""-p --print -c --continue --verbose --include-partial-messages --include-hook-events
        --dangerously-skip-permissions --allow-dangerously-skip-permissions --bare --brief --chrome
        --no-chrome --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session
        --forward-subagent-text --ide --replay-user-messages --restricted --safe-mode
        --strict-mcp-config --ax-screen-reader --mcp-debug"""),
    lists=flags("""--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools
        --betas --file --mcp-config --tools"""),
    dropped=flags("-c --continue -r --resume --resume-session-at --session-id --fork-session --from-pr"),
    unresumable=["--no-session-persistence", "-w", "--worktree", "--input-format stream-json"],
)
