"""As much of each host's command line as it takes to tell the prompt from the flags."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Syntax:
    names: Sequence[str]
    # Any one of these makes it print its JSON stream.
    streams: Sequence[str]
    resume: Sequence[str]
    # Flags with no value, and flags with many. Any other takes the next word, unless that is a flag.
    switches: Sequence[str]
    lists: Sequence[str]
    # These chose the conversation, or were part of the first prompt.
    dropped: Sequence[str]
    # With these the conversation is not saved, lives in another folder, or is driven by another program.
    unresumable: Sequence[str]
    prompt_flags: Sequence[str] = ()
    subcommands: Sequence[str] = ()
    # It saves no conversation until the model has answered.
    forgets_unanswered: bool = False


def _flags(text: str) -> list[str]:
    return text.split()


SYNTAXES = {
    "claude-code": Syntax(
        names=["claude", "claude-code"],
        streams=["--output-format stream-json"],
        resume=["--resume", "{session}", "{message}"],
        switches=_flags("""-p --print -c --continue --verbose --include-partial-messages --include-hook-events
            --dangerously-skip-permissions --allow-dangerously-skip-permissions --bare --brief --chrome
            --no-chrome --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session
            --forward-subagent-text --ide --replay-user-messages --restricted --safe-mode
            --strict-mcp-config --ax-screen-reader --mcp-debug"""),
        lists=_flags("""--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools
            --betas --file --mcp-config --tools"""),
        dropped=_flags("-c --continue -r --resume --resume-session-at --session-id --fork-session --from-pr"),
        unresumable=["--no-session-persistence", "-w", "--worktree", "--input-format stream-json"],
    ),
    "codex": Syntax(
        names=["codex"],
        subcommands=["exec", "e"],
        streams=["--json", "--experimental-json"],
        resume=["resume", "{session}", "{message}"],
        switches=_flags("""--json --experimental-json --oss --full-auto --yolo --approve-for-me
            --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --trust --last --all
            --strict-config --skip-git-repo-check --ignore-user-config --ignore-rules"""),
        lists=["-i", "--image"],
        dropped=["--last", "--all", "-i", "--image"],
        unresumable=["--ephemeral", "--worktree", "review"],
    ),
    "gemini": Syntax(
        names=["gemini", "gemini-cli"],
        streams=["--output-format stream-json", "-o stream-json"],
        resume=["--resume", "{session}", "--prompt", "{message}"],
        prompt_flags=["-p", "--prompt"],
        switches=_flags("""-d --debug -s --sandbox -y --yolo --skip-trust --screen-reader --raw-output
            --accept-raw-output-risk"""),
        lists=[],
        dropped=["-r", "--resume", "--session-id", "--session-file"],
        unresumable=["-w", "--worktree"],
        forgets_unanswered=True,
    ),
    "pi": Syntax(
        names=["pi", "pi-coding-agent"],
        streams=["--mode json"],
        resume=["--session", "{session}", "{message}"],
        switches=_flags("""-p --print -c --continue -r --resume -nt --no-tools -nbt --no-builtin-tools -ne
            --no-extensions --no-mcp -ns --no-skills -np --no-prompt-templates --no-themes -nc
            --no-context-files --verbose -a --approve -na --no-approve --offline"""),
        lists=[],
        dropped=_flags("-c --continue -r --resume --session --session-id --fork"),
        unresumable=["--no-session"],
    ),
}
