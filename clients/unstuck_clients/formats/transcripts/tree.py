"""Session files that link each record to its parent, so that going back leaves a branch behind."""

from collections.abc import Callable, Sequence

from ..fields import Record, identifier


def active_paths(
    records: Sequence[Record],
    id_key: str,
    parent_of: Callable[[Record], object],
    is_leaf: Callable[[Record], bool],
    may_go_back: Callable[[Record], bool] = lambda record: True,
) -> list[list[Record]]:
    """For each root, the way from it to the last record that was written below it.

    A record whose parent is not above it in the file follows the record before. One that cannot go back
    follows the latest under its root, whichever parent it names.
    """
    positions: dict[str, int] = {}
    parents: list[int] = []
    roots: list[int] = []
    latest: dict[int, int] = {}
    leaves: dict[int, int] = {}
    linked = False
    for position, record in enumerate(records):
        parent = identifier(parent_of(record))
        linked |= parent in positions
        above = positions.get(parent, position - 1) if parent else -1
        root = position if above < 0 else roots[above]
        parents.append(above if above < 0 or may_go_back(record) else latest[root])
        roots.append(root)
        latest[root] = position
        if is_leaf(record):
            leaves[root] = position
        if own := identifier(record.get(id_key)):
            positions.setdefault(own, position)
    if not linked:
        return [list(records)]

    paths: list[list[Record]] = []
    for at in leaves.values():
        paths.append([])
        while at >= 0:
            paths[-1].append(records[at])
            at = parents[at]
    return [path[::-1] for path in paths]


def left_out(responses: int) -> list[str]:
    return [f"responses on abandoned branches were left out: {responses:,}"] if responses else []
