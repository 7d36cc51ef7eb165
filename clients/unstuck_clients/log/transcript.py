"""Finds the saved conversation that an entry belongs to."""

from functools import cached_property
from pathlib import Path

from ..formats.transcripts.run import Run, Unreadable
from ..journal.entry import JournalEntry
from ..routes.scan.paths import File, find_files, find_stored_files
from ..routes.scan.scanner import read_runs

# Hosts name a session's file by its id, or end the name with this much of it.
_SHORT_ID_CHARS = 8


class Transcripts:
    """A stream or an editor names a session but not its file, which is then sought in the hosts' folders."""

    def __init__(self) -> None:
        self._named: dict[str, list[File]] = {}

    def file_of(self, entry: JournalEntry) -> str | None:
        """The likeliest one. Nothing is opened."""
        if entry.transcript:
            return entry.transcript
        own = [file for file in self._databases if entry.host and entry.host in Path(file.name).name]
        return next((file.name for file in [*self._files_of(entry), *own]), None)

    def run_of(self, entry: JournalEntry) -> tuple[str, Run]:
        """With the name of its file. Raises `Unreadable`."""
        # For want of a run with the session's id: what the host said is its transcript.
        recorded: tuple[str, Run] | None = None
        problem = ""
        for file in find_files([entry.transcript] if entry.transcript else []):
            for found in read_runs(file):
                if isinstance(found, Unreadable):
                    problem = problem or f"{file.name}: {found}"
                elif found.id == entry.session:
                    return file.name, found
                else:
                    recorded = recorded or (file.name, found)
        parent, _, agent = (entry.session or "").rpartition("/")
        subagents: list[tuple[str, Run]] = []
        # Behind an editor, any host's database could hold it.
        for file in [*self._files_of(entry), *self._databases]:
            for found in (it for it in read_runs(file) if isinstance(it, Run)):
                if found.id in (entry.session, agent):
                    return file.name, found
                if parent in Path(file.name).parent.parts and 0 < _began(found) <= entry.time:
                    subagents.append((file.name, found))
        # Some hooks do not name a subagent. It is the last that the parent had started.
        recorded = max(subagents, key=lambda it: _began(it[1]), default=recorded)
        if recorded is None:
            raise Unreadable(problem or "no transcript of this session was found")
        return recorded

    def _files_of(self, entry: JournalEntry) -> list[File]:
        """A subagent is SESSION/AGENT, and is saved under either name."""
        names = reversed((entry.session or "").split("/"))
        return list(dict.fromkeys(file for name in names for file in self._named_for(name)))

    def _named_for(self, name: str) -> list[File]:
        if name not in self._named and len(name) >= _SHORT_ID_CHARS:
            alike = [file for file in self._stored if name[:_SHORT_ID_CHARS] in file.name]
            short = f"{name[:_SHORT_ID_CHARS]}."
            self._named[name] = [file for file in alike if name in file.name or short in file.name]
        return self._named.get(name, [])

    @cached_property
    def _stored(self) -> list[File]:
        return find_stored_files()

    @cached_property
    def _databases(self) -> list[File]:
        return [file for file in self._stored if file.name.endswith(".db")]


def _began(run: Run) -> float:
    return next((step.time for step in run.steps if step.time), 0.0)
