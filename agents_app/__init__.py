"""Agents: their own memories, grants, hand-offs, the wire and chat."""
