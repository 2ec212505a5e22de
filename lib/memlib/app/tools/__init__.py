"""The tools that mem offers to agents, independent of any MCP library."""
