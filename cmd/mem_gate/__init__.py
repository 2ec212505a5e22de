"""`mem-gate`, which a host asks before each tool call."""
