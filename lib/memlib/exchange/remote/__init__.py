"""Keeping in step with `mem serve`."""
