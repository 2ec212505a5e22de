"""Memories as a folder of Markdown files, and what a sync with it reports."""

from memlib.base.record import Record


class Mirrored(Record):
    """What one sync did to one folder."""

    folder: str
    scope: str
    added: list[str]  # this and the next three are ids, of memories that files changed
    updated: list[str]
    forgotten: list[str]
    restored: list[str]
    written: list[str]  # this and the next are paths within the folder
    removed: list[str]
    problems: list[str]  # why a file was left alone
