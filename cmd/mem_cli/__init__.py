"""The `mem` program."""
