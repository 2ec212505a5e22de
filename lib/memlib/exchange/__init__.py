"""Records that enter or leave the store."""
