"""Tying a memory to code, and telling whether that code has changed."""
