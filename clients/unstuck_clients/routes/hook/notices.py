"""What a hook says to the person, and to the main agent of a subagent that it stopped."""


def corrected(who: str, reason: str) -> str:
    return f"unstuck corrected {who}: {reason} If this is intended, run `unstuck off` in another terminal."


def stopped(who: str, reason: str, session: str) -> str:
    return (
        f'unstuck stopped {who}: {reason} To carry on, give a new instruction ("continue" is not one), or '
        f"run `unstuck reset {session}` in another terminal. If the repeating is intended, run "
        f"`unstuck off {session}`."
    )


def subagent_stopped(reason: str) -> str:
    return f"[unstuck] A subagent was stopped before it finished, because it was stuck. {reason}"


def fault(cause: str) -> str:
    return f"unstuck could not guard this step, and the agent carries on: {cause}. Run `unstuck doctor`."


RESTARTED = "unstuck's daemon had died and was started again. It has forgotten any `off` or stop."
