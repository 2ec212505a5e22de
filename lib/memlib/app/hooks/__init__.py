"""Answering the events that hosts send to `mem hook`."""
