"""Questions about code that also need memories: symbols, impact, changes and `mem check`."""
