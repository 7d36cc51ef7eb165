"""`unstuck scan`."""

import sys
from pathlib import Path
from typing import Any

import click

from .options import settings_option


def _check_page(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    from ..routes.scan.paths import named_as_transcript

    # `scan --html *.jsonl` would otherwise overwrite the first transcript.
    if path and path.exists() and named_as_transcript(path.name):
        raise click.BadParameter(f"{path.name!r} looks like a transcript; name the page to write first")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {str(path.parent)!r}")
    return path


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each run.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_check_page,
    help="Also write a page with a timeline of each flagged run.",
)
@settings_option
def scan(paths: tuple[str, ...], as_json: bool, html: Path | None, flags: dict[str, Any]) -> None:
    """Show where unstuck would have cut in, in saved transcripts.

    PATH is a file (also .gz or .zst), a folder, or - for standard input. With no PATH, the hosts' own
    sessions are scanned. The format is recognised by content.
    Exit 0: nothing to correct or stop; 1: a loop; 2: trouble.
    """
    from ..routes.scan import main

    sys.exit(main.scan(paths, as_json=as_json, html=html, flags=flags))
