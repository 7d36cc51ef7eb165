"""`unstuck scan`."""

import sys
from pathlib import Path
from typing import Any

import click

from .options import settings_option


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each run.")
@settings_option
def scan(paths: tuple[str, ...], as_json: bool, flags: dict[str, Any]) -> None:
    """Replay saved transcripts, and show where unstuck would have cut in."""
    import gzip
    import json

    from unstuck.config import load_config

    from ..scan.replay import replay
    from ..transcripts.messages import read_messages

    config = load_config(Path.cwd(), flags)
    looped = False
    for path in map(Path, paths):
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            for position, text in enumerate(gzip.open(file) if file.suffix == ".gz" else [file.read_bytes()]):
                document = json.loads(text)
                findings = replay(read_messages(document["messages"]), config).findings
                looped |= any(finding.cuts_in for finding in findings)
                detections = [
                    {
                        "kind": finding.detection.kind,
                        "reason": finding.detection.reason,
                        "step": finding.step,
                        "action": finding.action,
                        "chars": finding.detection.chars,
                    }
                    for finding in findings
                ]
                run, steps = document.get("id", position), len(document["messages"])
                print(json.dumps({"file": str(file), "run": run, "steps": steps, "detections": detections}))
    sys.exit(looped)
