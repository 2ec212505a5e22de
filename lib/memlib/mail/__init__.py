"""Inboxes, the roster, watches and notifications."""
