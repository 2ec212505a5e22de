"""`mem-gate`'s answer to a tool call, and what it learns after one."""
