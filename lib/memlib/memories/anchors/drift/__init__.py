"""How the code under a stale anchor has changed, and whether that contradicts the memory."""
