"""What the tools, the pages and the REST resources do to agents, grants and offers."""
