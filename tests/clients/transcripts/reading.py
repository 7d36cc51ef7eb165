"""Reads bytes as `scan` does, without its safety net, so that a fault fails the test."""

import io

from unstuck_clients.formats.transcripts.decode import read_piece
from unstuck_clients.formats.transcripts.pieces import Piece, split
from unstuck_clients.formats.transcripts.reading import Source, read_blocks
from unstuck_clients.formats.transcripts.run import Run
from unstuck_clients.routes.scan.replay import replay


def read(content):
    data = content if isinstance(content, bytes) else str(content).encode()
    found = []
    for piece in split(read_blocks(Source(io.BytesIO(data))), may_be_text=True):
        found += read_piece(piece) if isinstance(piece, Piece) else [piece]
    return found


def one_run(content):
    (run,) = read(content)
    assert isinstance(run, Run), run
    return run


def reports(run, kind):
    return [report for step in run.steps for report in step.reports if isinstance(report, kind)]


def actions(run):
    return [finding.action for finding in replay(run).findings if finding.cuts_in]
