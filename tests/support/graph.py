"""Ways to look at the graph."""

from dataclasses import replace


def edges(person, kind, **arguments):
    """The edges of one kind, as pairs of ids."""
    graph = person.call("memory_graph", edges=[kind], limit=500, **arguments)
    return {(edge["source"], edge["target"]) for edge in graph["edges"]}


def opened(person, uid, **arguments):
    return person.call("memory_open", id=uid, **arguments)


def ids(nodes):
    return [node["id"] for node in nodes]


def confined(person, collection):
    return replace(person, caller=replace(person.caller, collection=collection))
