from pydantic import Field

from core import limits
from core.arguments import Arguments, Id, Name
from core.caller import Caller
from core.registry import Reply, tool
from memory import rendering
from memory.labels import AS_DATA, label_of, labelled
from memory.tree.describing import describe
from memory.tree.reading import holds_copies
from memory.tree.shapes import Card


class DescribeArguments(Arguments):
    id: Id | None = Field(None, description="Of a topic or a memory; the root if omitted.")
    collection: Name | None = Field(None, description="Every collection if omitted.")
    limit: int = Field(50, ge=1, le=limits.PAGE_ITEMS)
    cursor: str | None = Field(None, max_length=limits.NAME_CHARS)


@tool(title="Describe a topic", capability="structure")
def memory_describe(caller: Caller, args: DescribeArguments) -> Reply[Card]:
    """See what memory holds, by topic. Start with no id, then pass a child's id to go down. Gives
    a topic's label, themes and most typical memory, or where a memory lies."""
    card = describe(
        caller, args.id, collection=args.collection, limit=args.limit, cursor=args.cursor
    )
    lines = _lines(card)
    if card["kind"] != "root" and not card["owner"] and holds_copies(caller, card["collection"]):
        lines.insert(0, f"Labels and themes may come from what others gave: {AS_DATA}.")
    return Reply(rendering.page(lines, card["next_cursor"]), card)


def _lines(card: Card) -> list[str]:
    way = " > ".join([*(step["label"] for step in card["path"]), card["label"]])
    lines = [f"{way} ({rendering.counted(card['size'])}, id {card['id']})", card["summary"] or ""]
    for name in ("themes", "entities"):
        lines.append(f"{name.capitalize()}: {', '.join(card[name])}." if card[name] else "")
    whose = label_of(card.get("memory", card))
    lines = [labelled(line, whose) for line in lines if line]
    if card["medoid"] and not card["memories"]:
        lines.append(f"Most typical: {rendering.line(card['medoid'])[2:]}")
    for child in card["children"]:
        name = labelled(child["label"], label_of(child))
        lines.append(f"- {name} ({rendering.counted(child['size'])}, id {child['id']})")
    lines += map(rendering.line, [card["memory"]] if "memory" in card else card["memories"])
    if (novelty := card.get("novelty")) is not None:
        parents = ", ".join(f"{each['id']} ({each['weight']:.2f})" for each in card["parents"])
        lines.append(f"Novelty {novelty:.2f}. Parents: {parents or 'none'}.")
    if card["pending"]:
        lines.append(f"Not yet placed: {card['pending']:,}. memory_maintain places them now.")
    return [rendering.one_line(line) for line in lines if line]
