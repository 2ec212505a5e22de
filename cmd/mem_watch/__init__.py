"""The `mem-watch` program."""
