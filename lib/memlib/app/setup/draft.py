"""Edits to files, held in memory until all of them are known to be possible."""

from __future__ import annotations

import codecs
import os
import stat
from contextlib import suppress

from memlib.base import files
from memlib.base.errors import ConflictError, InvalidInputError, MemError

MAX_BYTES = 200_000_000


def _load(path: str) -> bytes | None:
    try:
        if not stat.S_ISREG((found := os.stat(path)).st_mode) or found.st_size > MAX_BYTES:
            raise InvalidInputError(
                f"cannot read {path}: it is not a plain file of up to {MAX_BYTES:,} bytes",
                "Mend that, and run this again.",
            )
        with open(path, "rb", opener=files.regular_only) as file:
            return file.read() if found.st_size else b""  # one in /proc may never end
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InvalidInputError(
            f"cannot read {path}: {error.strerror}", "Mend that, and run this again."
        ) from None


def _store(path: str, content: bytes | None, *, private: bool) -> None:
    if content is None:
        files.remove(path)
        return
    if not private:
        with files.writing(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomically(path, content, 0o600 if private else 0o644)


def _remove_if_empty(folders: set[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)


def missing_folders(path: str) -> list[str]:
    """Those that writing `path` would create, innermost first."""
    folder = os.path.dirname(path)
    return [] if os.path.lexists(folder) else [folder, *missing_folders(folder)]


def is_writable(path: str) -> bool:
    """Replacing a file needs only its folder's permission, but a read-only file is meant to stay as it is."""
    target = files.real_path(path)
    folder = os.path.dirname([target, *missing_folders(target)][-1])
    return os.path.isdir(folder) and all(
        os.access(each, os.W_OK) and os.stat(each).st_mode & 0o222
        for each in (target, folder)
        if os.path.exists(each)
    )


class Draft:
    """Files go by their real paths, so symlinks are written through and two names for one file agree."""

    def __init__(self) -> None:
        self._disk: dict[str, bytes | None] = {}
        self._edits: dict[str, bytes | None] = {}
        self._private: set[str] = set()
        self.spare_folders: set[str] = set()  # to remove, if the edits leave them empty

    def copy(self) -> Draft:
        twin = Draft()
        twin._disk, twin._edits, twin._private = dict(self._disk), dict(self._edits), set(self._private)
        return twin

    def _bytes(self, path: str) -> bytes | None:
        target = files.real_path(path)
        if target not in self._disk:
            self._disk[target] = _load(path)
        return self._edits.get(target, self._disk[target])

    def read(self, path: str) -> str | None:
        """Without its BOM. Bytes that are not UTF-8 are carried through unchanged."""
        content = self._bytes(path)
        return None if content is None else content.decode("utf-8-sig", "surrogateescape")

    def write(self, path: str, text: str | None, *, private: bool = False) -> None:
        """None deletes the file. `private` is for a new one; one that exists keeps its mode."""
        bom = codecs.BOM_UTF8 if (self._bytes(path) or b"").startswith(codecs.BOM_UTF8) else b""
        target = files.real_path(path)
        self._edits[target] = None if text is None else bom + text.encode("utf-8", "surrogateescape")
        if private:
            self._private.add(target)

    def commit(self) -> None:
        """Write every edit, or none."""
        edits = {path: content for path, content in self._edits.items() if content != self._disk[path]}
        folders = {folder for path in edits for folder in missing_folders(path)}
        done: list[str] = []
        try:
            for path, content in edits.items():
                if _load(path) != self._disk[path]:  # a running host rewrites its own files
                    raise ConflictError(f"{path} changed while mem was editing it", "Run this again.")
                _store(path, content, private=path in self._private)
                done.append(path)
        except BaseException:
            for path in done:
                with suppress(MemError):
                    _store(path, self._disk[path], private=path in self._private)
            _remove_if_empty(folders)
            raise
        _remove_if_empty(self.spare_folders)
        self._disk, self._edits = {}, {}
