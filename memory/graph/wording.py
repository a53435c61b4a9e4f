"""The graph as the text that a model reads."""

from collections import defaultdict

from memory import rendering
from memory.graph.shapes import Explored, Graph, NodeData, Opened
from memory.labels import label_of


def opened(found: Opened) -> str:
    lines = [rendering.in_full(found["memory"])]
    if found["novelty"] is not None:
        lines.append(f"Novelty: {found['novelty']:.2f}.")
    sections = {
        "Inside": [found["inside"]] if found["inside"] else [],
        "Holds": found["children"],
        "Derived from": found["derived_from"],
        "Derived from it": found["derivations"],
    }
    for heading, nodes in sections.items():
        if nodes:
            lines += [f"{heading}:", *(f"- {_node(node)}" for node in nodes)]
    for kind, links in found["links"].items():
        lines.append(f"Links by {kind}:")
        lines += [f"- {'to' if each['outgoing'] else 'from'} {_node(each)}" for each in links]
    return "\n".join(filter(None, [*lines, found["why"]]))


def explored(found: Explored) -> str:
    lines = [f"{rendering.line(hit)} by {hit['via']['kind']}" for hit in found["hits"]]
    return "\n".join(filter(None, [*(lines or ["Nothing is connected."]), found["why"]]))


def graph(found: Graph) -> str:
    """Edges name memories by number, which is shorter than by id."""
    numbers = {node["id"]: number for number, node in enumerate(found["nodes"], 1)}
    lines = [f"{numbers[node['id']]}. {_node(node)}" for node in found["nodes"]]
    edges = defaultdict(list)
    for edge in found["edges"]:
        edges[edge["kind"]].append(f"{numbers[edge['source']]}>{numbers[edge['target']]}")
    lines += [f"{kind}: {' '.join(pairs)}" for kind, pairs in edges.items()]
    return "\n".join(filter(None, [*lines, found["why"]])) or "No memories."


def _node(node: NodeData) -> str:
    marks = node["at"][:10] + ("" if node["status"] == "current" else f", {node['status']}")
    marks = f"{whose}; {marks}" if (whose := label_of(node)) else marks
    title = f"{node['title']}: " if node["title"] else ""
    return rendering.one_line(f"[{marks}] {title}{node['text']} (id {node['id']})")
