"""The shape of an organisation: each department's parent, by primary key."""

from collections import defaultdict
from collections.abc import Mapping

Parents = Mapping[int, int | None]


def levels(parents: Parents, root: int | None) -> list[list[int]]:
    """A department, its children, theirs, and so on. Nothing lies beneath None."""
    children = defaultdict(list)
    for child, parent in parents.items():
        children[parent].append(child)
    found: list[list[int]] = []
    level = [] if root is None else [root]
    while level:
        found.append(level)
        level = [child for each in level for child in children.pop(each, [])]
    return found


def beneath(parents: Parents, root: int | None) -> set[int]:
    """What someone seated in `root` reads: it, and all under it."""
    return {each for level in levels(parents, root) for each in level}


def above(parents: Parents, start: int | None) -> list[int]:
    """The seats from which `start` is read: it, its parent, and so on to the top."""
    chain: list[int] = []
    while start is not None and start not in chain:
        chain.append(start)
        start = parents.get(start)
    return chain


def without(parents: Parents, removed: int) -> dict[int, int | None]:
    """The tree once a department's children have moved up to its parent."""
    return {
        child: parents[removed] if parent == removed else parent
        for child, parent in parents.items()
        if child != removed
    }
