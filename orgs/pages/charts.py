from collections.abc import Iterable
from typing import Any

from orgs import directory
from orgs.reach import Place, Standing


def chart_of(
    viewer: Standing, lit: Iterable[Place], seat: int | None, seated: str
) -> dict[str, Any]:
    """What `orgs/parts/chart.html` draws: the tree, with someone's reach marked on it.

    Counts of memories are the viewer's own, whoever's reach is marked.
    """
    reads, sizes = {place.space.pk for place in lit}, directory.sizes(viewer)
    nodes: dict[int | None, dict[str, Any]] = {None: {"children": []}}
    for branch in directory.chart(viewer):
        row = branch.department
        nodes[row.pk] = {
            "department": row,
            "people": branch.people,
            "reads": row.space_id in reads,
            "memories": sizes.get(row.space_id),
            "seated": seated if row.pk == seat else "",
            "children": [],
        }
        nodes[row.parent_id]["children"].append(nodes[row.pk])
    organisation = viewer.organisation
    company = {
        "people": organisation.members.count(),
        "reads": organisation.space_id in reads,
        "memories": sizes[organisation.space_id],
    }
    return {"company": nodes[None] | company}
