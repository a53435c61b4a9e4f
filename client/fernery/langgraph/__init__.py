"""A store for LangGraph. Needs the `langgraph` extra."""

from fernery.langgraph.store import FerneryStore

__all__ = ["FerneryStore"]
