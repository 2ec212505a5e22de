"""Watches: a command or a place on GitHub that is polled until it has news."""
