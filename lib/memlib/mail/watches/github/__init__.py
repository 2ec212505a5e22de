"""Watching pull requests and branches through `gh api`, so that mem never sees a token."""
