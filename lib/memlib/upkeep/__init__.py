"""Keeping the store useful: distilling conversations into memories."""
