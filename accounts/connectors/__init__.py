"""OAuth 2.1 for MCP clients. What a person allows becomes a key, which tokens stand for."""
