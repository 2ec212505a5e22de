"""The tools that `mem import --from` knows, each with the module here that reads its store."""

SYSTEMS = {
    "thatch": "thatch",
    "thoth": "thoth",
    "thr": "thr",
    "thehook": "thehook",
    "claude-memory": "claude_memory",
    "claude-mem": "claude_mem",
    "codex": "codex_memory",
}
