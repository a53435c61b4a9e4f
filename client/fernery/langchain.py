"""Tools and a retriever for LangChain. Needs the `langchain` extra."""

import asyncio
from collections.abc import Collection
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import Field

from fernery.client import Client
from fernery.errors import FerneryError
from fernery.functions import offered, told_to_the_model
from fernery.results import Tool


def fernery_tools(
    client: Client | None = None, *, only: Collection[str] | None = None
) -> list[BaseTool]:
    """A result's text is its content, and its data the artifact."""
    chosen = client or Client()
    return [_tool(chosen, each) for each in offered(chosen.tools(), only)]


def _tool(client: Client, tool: Tool) -> BaseTool:
    def run(**arguments: Any) -> tuple[str, Any]:
        try:
            result = client.call(tool.name, **arguments)
        except FerneryError as error:
            raise ToolException(told_to_the_model(error)) from error
        return result.text, result.data

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.parameters,
        func=run,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


class FerneryRetriever(BaseRetriever):
    """Each document is a memory. `invoke` takes further arguments of `memory_recall`."""

    client: Client = Field(default_factory=Client)
    k: int = 8
    filters: dict[str, Any] = {}
    whole: bool = False
    """Gives all of a long memory, and not only the passage that matched."""

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **more: Any
    ) -> list[Document]:
        arguments: dict[str, Any] = {"k": self.k} | self.filters | more
        return [
            Document(
                id=hit["id"],
                page_content=hit["text"] if self.whole else hit["match"],
                metadata={name: v for name, v in hit.items() if name not in ("text", "match")},
            )
            for hit in self.client.recall(query, **arguments).data["hits"]
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **more: Any
    ) -> list[Document]:
        return await asyncio.to_thread(
            self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **more
        )
