"""Turning the names that a file uses into edges of the graph."""
