"""The doors for programs: turns a key or a sign-in into a caller, and serves REST and MCP."""
