"""Capturing a conversation, wrapping it up, and the log of what mem did in it."""
