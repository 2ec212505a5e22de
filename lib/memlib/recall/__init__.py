"""Search across all sources."""
