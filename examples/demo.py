"""Spawns the real daemon, and plays a healthy agent and a stuck one through it."""

from rich.console import Console
from rich.text import Text

from unstuck import Corrected, Detected, Event, Stopped
from unstuck_clients import Client
from unstuck_protocol import Prompt, RunEnd, StreamDelta, StreamEnd, ToolResult

console = Console(highlight=False)


def say(label: str, text: str, style: str = "dim") -> None:
    console.print(Text.assemble((f"  {label:<10}", style), text), soft_wrap=True)


def show(events: list[Event]) -> None:
    for event in events:
        match event:
            case Detected(detection=detection):
                say("detected", f"{detection.kind}: {detection.reason}", "bold yellow")
            case Corrected(message=message):
                say("corrected", message, "bold cyan")
            case Stopped():
                say("stopped", "The run ends here, and the model is sent nothing.", "bold red")


def healthy_run(client: Client) -> None:
    console.print(
        "A healthy run: the same test command again and again, with fewer failures each time", style="bold"
    )
    events = client.ask(Prompt("healthy", "Make the tests pass."))
    failing = ["parser", "cache", "router", "mailer", "billing"]
    while failing:
        module = failing.pop()
        events += client.send(
            StreamDelta("healthy", "thinking", f"The {module} module fails; I will fix it.")
        )
        events += client.send(StreamEnd("healthy"))
        events += client.ask(ToolResult("healthy", "edit", {"path": f"{module}.py"}, "Saved."))
        report = "".join(f"FAILED test_{name}.py\n" for name in failing) + f"{len(failing)} failed"
        events += client.ask(ToolResult("healthy", "bash", {"command": "pytest"}, report))
        say("agent", f"edit {module}.py, pytest: {len(failing)} failed")
    events += client.ask(RunEnd("healthy", "All tests pass."))
    show(events)
    say("finished", f"{len(events)} events from unstuck.", "bold green")


def stuck_run(client: Client) -> None:
    console.print("\nA stuck run: a thought that goes round, then an edit that keeps failing", style="bold")
    client.ask(Prompt("stuck", "Raise the pool size to 20."))
    thought = "Wait, the setting might be in the other file. Let me think about that again. "
    for count in range(1, 1001):
        if events := client.ask(StreamDelta("stuck", "thinking", thought)):
            say("agent", f'thinks "{thought.strip()}" x{count}')
            break
    show(events)
    client.send(StreamEnd("stuck"))
    client.send(RunEnd("stuck", interrupted=True))
    client.send(Prompt("stuck", next(event.message for event in events if isinstance(event, Corrected))))
    for _ in range(40):
        say("agent", "edit db.py: the text to replace was not found")
        edit = {"path": "db.py", "old": "pool=5", "new": "pool=20"}
        if events := client.ask(
            ToolResult("stuck", "edit", edit, "The text to replace was not found.", True)
        ):
            break
    show(events)


with Client() as daemon:
    healthy_run(daemon)
    stuck_run(daemon)
