"""`mem serve`: MCP and sync over HTTP."""
