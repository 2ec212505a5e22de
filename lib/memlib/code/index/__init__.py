"""Each worktree's index of symbols and chunks: `mem index`, and keeping it fresh."""
