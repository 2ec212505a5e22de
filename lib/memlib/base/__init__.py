"""Errors, paths, configuration, ids, time, redaction and git identity."""
