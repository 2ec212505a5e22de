"""What mem needs to know of a git checkout. The common questions are answered without starting git."""

from __future__ import annotations

import os
import re
from collections.abc import Generator
from contextlib import suppress

from memlib.base.errors import GitError
from memlib.base.files import regular_only
from memlib.base.ids import new_id
from memlib.base.record import Record

MARKER_FILE = "mem-id"
GIT_SECONDS = 5
TRUNKS = ("main", "master", "trunk", "develop")


def _first_line(*path: str) -> str:
    try:
        with open(
            os.path.join(*path), encoding="utf-8", errors="surrogateescape", opener=regular_only
        ) as file:
            return file.readline(4096).strip()
    except OSError:
        return ""


def _packed_commit(common_dir: str, ref: str) -> str | None:
    """Of a branch that has no file of its own. None if it has no commit yet."""
    try:
        with open(os.path.join(common_dir, "packed-refs"), "rb", opener=regular_only) as file:
            before, found, _ = file.read().partition(b" %s\n" % os.fsencode(ref))
    except OSError:
        return None
    name = before.rpartition(b"\n")[2].decode(errors="replace")
    return name if found and re.fullmatch("[0-9a-f]{40,64}", name) else None


class Checkout(Record):
    root: str
    git_dir: str
    common_dir: str  # shared by all worktrees of one clone

    @property
    def name(self) -> str:
        folder, name = os.path.split(self.common_dir)
        return os.path.basename(folder) if name.startswith(".") else name.removesuffix(".git")

    def stream(
        self, *arguments: str, stdin: bytes = b"", seconds: float = GIT_SECONDS
    ) -> Generator[bytes, None, None]:
        """What the command prints, in pieces of any size, and then GitError if it fails or runs out of time.

        The reader's own time counts. Closing the generator ends git.
        """
        from memlib.base import git_process

        return git_process.stream(self.root, arguments, stdin, seconds)

    def output(self, *arguments: str, stdin: bytes = b"", seconds: float = GIT_SECONDS) -> bytes | None:
        """All that the command prints, or None if it fails, hangs or git is missing."""
        try:
            return b"".join(self.stream(*arguments, stdin=stdin, seconds=seconds))
        except GitError:
            return None

    def git(self, *arguments: str, stdin: str = "") -> str | None:
        printed = self.output(*arguments, stdin=stdin.encode())
        return None if printed is None else printed.decode(errors="replace").strip()

    def blob(self, commit: str, path: str) -> bytes | None:
        """A file as it was in a commit."""
        return self.output("cat-file", "blob", f"{commit}:{path}")

    def renames_since(self, commit: str) -> dict[str, str]:
        fields = (
            self.git("diff", "-M", "--name-status", "--diff-filter=R", "-z", "--end-of-options", commit, "--")
            or ""
        ).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def branch(self) -> str | None:
        head = _first_line(self.git_dir, "HEAD")
        if head.endswith("/.invalid"):  # refs are in a reftable
            return self.git("branch", "--show-current") or None
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    def commit(self) -> str | None:
        head = _first_line(self.git_dir, "HEAD")
        if head.startswith("ref: "):
            ref = head.removeprefix("ref: ")
            is_branch = ref.startswith("refs/heads/") and not ref.endswith("/.invalid")
            if is_branch and not os.path.lexists(os.path.join(self.common_dir, ref)):
                return _packed_commit(self.common_dir, ref)
            head = _first_line(self.common_dir, ref)
        return (
            head if re.fullmatch("[0-9a-f]{40,64}", head) else self.git("rev-parse", "-q", "--verify", "HEAD")
        )

    def root_commit(self) -> str | None:
        return self.git("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") or None

    def unmerged_branches(self, branches: set[str]) -> set[str]:
        """Those of `branches` that have commits which HEAD lacks."""
        if not branches:
            return set()
        refs = [f"refs/heads/{branch}" for branch in branches]
        return set(
            (
                self.git("for-each-ref", "--no-merged=HEAD", "--format=%(refname:lstrip=2)", *refs) or ""
            ).split()
        )

    def remote(self) -> str | None:
        return named[1] if (named := self.named_remote()) else None

    def named_remote(self) -> tuple[str, str] | None:
        """`origin`, or else the first remote, and its address in a form that ignores the protocol."""
        config = os.path.join(self.common_dir, "config")
        lines = (
            self.git("config", "--file", config, "--get-regexp", r"^remote\..*\.url$") or ""
        ).splitlines()
        urls = dict(line.partition(" ")[::2] for line in lines)
        key = "remote.origin.url" if urls.get("remote.origin.url") else next(iter(urls), "")
        name = key.removeprefix("remote.").removesuffix(".url")
        return (name, canonical_remote(urls[key], self.root)) if urls.get(key) else None

    def marker(self) -> str | None:
        """A random name kept in the git folder. It follows the clone through moves, and a new clone has none."""
        return _first_line(self.common_dir, MARKER_FILE) or None

    def mark(self) -> None:
        """Give the clone a marker if it has none and can be written to."""
        if not self.marker():
            with (
                suppress(OSError),
                open(os.path.join(self.common_dir, MARKER_FILE), "a", opener=regular_only) as file,
            ):
                file.write(new_id() + "\n")  # if two writers race, the first line wins

    def unmark(self) -> None:
        with suppress(OSError):
            os.unlink(os.path.join(self.common_dir, MARKER_FILE))


def canonical_remote(url: str, base: str) -> str:
    """`host/owner/name` for any spelling of a network remote, without credentials; else a real path."""
    network = re.fullmatch(r"(?!file:)[\w+]+://(?:[^/]*@)?([^/]+?)(?::\d*)?/(.*)", url) or re.fullmatch(
        r"(?!file:)(?:[^/@]*@)?([^/:]+):(.*)", url
    )
    if not network:
        return os.path.realpath(os.path.join(base, url.removeprefix("file://"))).removesuffix("/.git")
    host, path = network[1].lower().removeprefix("ssh."), network[2].strip("/").removesuffix(".git").lower()
    if host == "dev.azure.com":  # its two protocols spell the path differently
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path}"


def user_name(checkout: Checkout | None) -> str | None:
    """The name that git's own files give the user."""
    own = [os.path.join(checkout.common_dir, "config")] if checkout else []
    for path in [*own, os.path.expanduser("~/.gitconfig"), os.path.expanduser("~/.config/git/config")]:
        with suppress(OSError), open(path, encoding="utf-8", errors="replace", opener=regular_only) as file:
            section = ""
            for line in map(str.strip, file):
                key, _, value = line.partition("=")
                if line.startswith("["):
                    section = line.lower()
                elif section == "[user]" and key.strip().lower() == "name":
                    return value.strip(' \t"')
    return None


def find_checkout(folder: str) -> Checkout | None:
    """The checkout that holds `folder`, if any."""
    root = os.path.realpath(folder)
    while True:
        git_dir = os.path.join(root, ".git")
        if os.path.isfile(git_dir):
            git_dir = os.path.join(root, _first_line(git_dir).removeprefix("gitdir: "))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            common_dir = os.path.realpath(os.path.join(git_dir, _first_line(git_dir, "commondir")))
            return Checkout(root=root, git_dir=git_dir, common_dir=common_dir)
        if root == os.path.dirname(root):
            return None
        root = os.path.dirname(root)
