"""The `mem-mcp` program."""
