"""Conversations: the archive, capture, digests and handoffs."""
