"""Pairs of memories that may repeat or contradict each other."""
