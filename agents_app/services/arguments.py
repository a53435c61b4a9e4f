"""What makes or changes an agent or a grant, checked alike at every door."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from accounts.services.keys import Future, known_capabilities
from core import limits
from core.arguments import Arguments, Name
from core.caller import ALL_CAPABILITIES
from fernery.secrets import redact
from memory.rendering import one_line

AGENT_CAPABILITIES = ALL_CAPABILITIES - {"manage"}


def _never_manage(given: list[str]) -> list[str]:
    if "manage" in given:
        raise ValueError("an agent never has 'manage'; only an account's own key does")
    return known_capabilities(given)


def _visible(name: str) -> str:
    if not name:
        raise ValueError("must not be empty")
    return name


AgentName = Annotated[Name, AfterValidator(one_line), AfterValidator(_visible)]
Role = Annotated[str, StringConstraints(strip_whitespace=True, max_length=limits.ROLE_CHARS)]
Capabilities = Annotated[list[str], Field(min_length=1), AfterValidator(_never_manage)]


class McpServer(Arguments):
    name: AgentName
    url: Annotated[
        str,
        StringConstraints(max_length=limits.LONG_NAME_CHARS),
        AfterValidator(lambda url: redact(one_line(url))[0]),
    ] = Field("", description="Its address or command. Secrets in it are redacted.")

    @model_validator(mode="before")
    @classmethod
    def _a_name_alone(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


McpServers = Annotated[list[McpServer], Field(max_length=limits.MCP_SERVERS)]


class NewAgent(Arguments):
    name: AgentName
    role: Role = Field("", description="What it is for: its system prompt in chat.")
    capabilities: Capabilities | None = Field(
        None, description="None of its keys can do more. If omitted, this key's own, less manage."
    )
    mcp_servers: McpServers = Field([], description="Recorded, and never called.")


class AgentChanges(Arguments):
    name: AgentName | None = None
    role: Role | None = None
    capabilities: Capabilities | None = None
    mcp_servers: McpServers | None = None


class NewAgentKey(Arguments):
    name: Name = "Key"
    capabilities: Capabilities | None = Field(
        None, description="If omitted, whatever the agent may do, now or later."
    )
    collection: Name | None = None
    expires_at: Future | None = None


class NewGrant(Arguments):
    owner: Name = Field(description="The agent that may be asked or offered to: a name or an id.")
    grantee: Name = Field(description="The agent that may ask or offer.")
    permission: Literal["read", "offer"]
    collection: Name | None = Field(None, description="The only one of the owner's that it covers.")
    expires_at: Future | None = None
