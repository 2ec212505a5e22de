"""Memories, with their scopes, revisions, links, confidence and anchors."""
