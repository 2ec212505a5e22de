"""Runs pinned agent clients against a scripted model, cut off from the network."""
