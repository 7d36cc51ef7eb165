"""One scan, from the paths to the exit code."""

import io
import os
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from errno import ENOENT
from pathlib import Path
from typing import Any

from unstuck.for_clients import Config, describe_fault, load_config

from ...formats.transcripts.store import stores
from . import terminal
from .page import Page
from .paths import File, cause_of, find_files, find_stored_files
from .pool import count_cores
from .scanned_run import Remark, ScannedRun
from .scanner import scan_files
from .totals import CLEAN, LOOPED, TROUBLE, Totals


def scan(paths: Sequence[str], *, as_json: bool, html: Path | None, flags: Mapping[str, Any]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    totals = Totals()
    try:
        page = Page() if html else None
        config = _config(flags)
        totals.switched_off = config.values.get("enabled") is False
        _scan(paths, config, totals, page, as_json=as_json)
        if html and page:
            page.write(html, totals)
        if not as_json:
            terminal.print_summary(totals)
        if not totals.runs and not totals.troubled_files:
            terminal.warn("no steps found: none of the files is a transcript")
    except BrokenPipeError:
        # Python would otherwise complain as it flushes stdout on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return TROUBLE if totals.troubled_files else LOOPED if totals.cut_in else CLEAN
    except OSError as error:
        terminal.warn(f"{error.filename or 'the output'}: {cause_of(error)}")
        return TROUBLE
    except BrokenExecutor:
        terminal.warn("a worker process died, perhaps for lack of memory; the scan is incomplete")
        return TROUBLE
    except KeyboardInterrupt:
        terminal.warn("interrupted; the scan is incomplete")
        return TROUBLE
    except Exception as fault:
        # A traceback would exit with 1, which means a loop.
        terminal.warn(f"the scan failed ({describe_fault(fault)}); please report this")
        return TROUBLE
    return totals.exit_code


def _config(flags: Mapping[str, Any]) -> Config:
    config = load_config(Path.cwd(), flags)
    for warning in config.warnings:
        terminal.warn(warning)
    if config.values.get("enabled") is False:
        terminal.warn(
            "the settings switch unstuck off, so it finds nothing; --set enabled=true overrides them"
        )
    elif config.values.get("watch_only"):
        terminal.warn(
            "the settings say watch_only, so loops show as notices; --set watch_only=false overrides them"
        )
    return config


def _stored_files() -> list[File]:
    files, folders = find_stored_files(), [store.folder() for store in stores()]
    if not files:
        raise FileNotFoundError(
            ENOENT, "none found; name a path", f"sessions in {', '.join(map(str, folders))}"
        )
    used = [
        str(folder) for folder in folders if any(Path(file.name).is_relative_to(folder) for file in files)
    ]
    terminal.warn(f"scanning the sessions in {', '.join(used)}")
    return files


def _scan(paths: Sequence[str], config: Config, totals: Totals, page: Page | None, *, as_json: bool) -> None:
    files = list(find_files(paths)) if paths else _stored_files()
    show = terminal.print_json if as_json else terminal.print_run
    with terminal.progress_bar(files) as advance:
        outcomes = scan_files(
            files, config, workers=count_cores(), with_timelines=bool(page), on_read=advance
        )
        with closing(outcomes):
            for outcome in outcomes:
                totals.add(outcome)
                if isinstance(outcome, ScannedRun):
                    show(outcome)
                elif isinstance(outcome, Remark):
                    terminal.warn(f"{outcome.file}: {outcome.text}")
                if page and isinstance(outcome, ScannedRun | Remark):
                    page.add(outcome)
