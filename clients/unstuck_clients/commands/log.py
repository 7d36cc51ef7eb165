"""`unstuck log`."""

import io
import os
import re
import sys
import time
from datetime import date, datetime, timedelta
from pathlib import Path

import click

from unstuck.for_clients import load_config, parse_duration

from ..journal.entry import JournalEntry
from ..journal.store import JournalError, read_entries
from ..log import listing
from ..printable import printable

_DAYS = re.compile(r"(\d{1,5}) ?([dw])", re.ASCII)


def _read_time(_context: click.Context, _option: click.Parameter, typed: str | None) -> float | None:
    if typed is None:
        return None
    word = typed.strip().lower()
    if days := _DAYS.fullmatch(word):
        word = f"{int(days[1]) * (24 if days[2] == 'd' else 168)}h"
    if (seconds := parse_duration(word)) is not None:
        return time.time() - seconds
    if word in ("today", "yesterday"):
        word = str(date.today() - timedelta(days=word == "yesterday"))
    try:
        return datetime.fromisoformat(word.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(f"{typed!r} is not like 8h, 7d, yesterday or 2026-03-01") from None


class _Trouble(click.ClickException):
    exit_code = 2


@click.command()
@click.argument("id", type=int, required=False)
@click.option("--since", metavar="WHEN", callback=_read_time, help="Such as 8h, 7d, yesterday or 2026-03-01.")
@click.option("--here", is_flag=True, help="Only this folder's sessions.")
@click.option("--host", metavar="NAME", help="Only this host's sessions.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each entry.")
def log(id: int | None, since: float | None, here: bool, host: str | None, as_json: bool) -> None:
    """List the corrections, stops and retries, and what came of them.

    With the ID of an entry, show the steps around it, from the host's transcript.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        everything = read_entries()
    except JournalError as error:
        raise _Trouble(f"the journal cannot be read: {printable(error)}") from None
    entries = [
        entry
        for entry in everything
        if id in (None, entry.id)
        and (since is None or entry.time >= since)
        and (host is None or (entry.host or "").lower() == host.lower())
    ]
    if here:
        folders = _folders_here({entry.folder for entry in entries if entry.folder})
        entries = [entry for entry in entries if entry.folder in folders]
    if id is not None and not entries:
        raise _Trouble(f"there is no entry {id}; `unstuck log` lists them")
    if as_json:
        listing.print_json(entries)
    elif id is not None:
        listing.print_entry(entries[0], everything)
    elif entries:
        listing.print_list(entries)
    else:
        print(_why_empty(everything))
    # click ends quietly on a closed pipe, but only if that shows before the command returns.
    sys.stdout.flush()


def _folders_here(folders: set[str]) -> set[str]:
    """Those below the working folder, and those above it in its repository, whose agents worked here too."""
    cwd = Path.cwd()
    root = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)
    real = {folder: Path(os.path.realpath(folder)) for folder in folders if "\0" not in folder}
    return {
        folder
        for folder, path in real.items()
        if path.is_relative_to(cwd) or (cwd.is_relative_to(path) and path.is_relative_to(root))
    }


def _why_empty(everything: list[JournalEntry]) -> str:
    if everything:
        hosts = printable(", ".join(sorted({entry.host or "unknown" for entry in everything})))
        return f"No entry matches. The journal has {len(everything):,}, from {hosts}."
    settings = load_config(Path.cwd()).values
    for name, value in [("journal", False), ("enabled", False), ("watch_only", True)]:
        if settings.get(name) is value:
            return (
                f"The journal is empty, and the settings say {name} = {str(value).lower()}.\n"
                "`unstuck scan` finds the loops in your saved sessions."
            )
    return "The journal is empty: unstuck has not had to step in. `unstuck doctor` checks its wiring."
