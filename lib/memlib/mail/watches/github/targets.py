"""What a GitHub watch looks at: `[HOST/]OWNER/REPO#NUMBER` or `[HOST/]OWNER/REPO@BRANCH`."""

from __future__ import annotations

import os
import re
from urllib.parse import quote, unquote

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.git import Checkout, canonical_remote, find_checkout
from memlib.base.paths import Environment
from memlib.base.record import Record
from memlib.base.text import one_line
from memlib.mail.watches.github import gh

PUBLIC_HOST = "github.com"
_LONGEST_SPEC = 1000
_REPO = r"(?ai)(?:([a-z0-9][a-z0-9.-]*)/)?(\w[\w-]*)/(?!\.\.?$)([\w.-]+)"
_MARKS = {"pr": "#", "branch": "@"}


class Target(Record):
    host: str
    owner: str
    repo: str
    name: str  # a pull request's number, or a branch

    @property
    def api(self) -> str:
        return f"repos/{self.owner}/{self.repo}"

    @property
    def web(self) -> str:
        return f"https://{self.host}/{self.owner}/{self.repo}"

    def path(self, kind: str) -> str:
        return f"{self.api}/{'pulls' if kind == 'pr' else 'branches'}/{quote(self.name)}"


def check(kind: str, spec: str, repo: str | None, cwd: str | os.PathLike[str], env: Environment) -> str:
    """The canonical target for what a user typed, once GitHub has confirmed that it exists."""
    if max(len(spec), len(repo or "")) > _LONGEST_SPEC:
        raise InvalidInputError(f"a watch's target is at most {_LONGEST_SPEC:,} characters long")
    checkout = find_checkout(os.fspath(cwd))
    named, name = _split_pr(spec.strip()) if kind == "pr" else _split_branch(spec.strip(), checkout)
    default_host = env.get("GH_HOST", "").lower() or PUBLIC_HOST
    target = _target(named or repo or _own_repo(kind, checkout), name, default_host)
    # gh would hand an enterprise token from the environment to any host that a link names.
    if target.host not in (default_host, PUBLIC_HOST) and not gh.has_account(env, target.host):
        raise gh.signed_out(target.host)
    prefix = "" if target.host == PUBLIC_HOST else f"{target.host}/"
    canonical = f"{prefix}{target.owner}/{target.repo}{_MARKS[kind]}{name}"
    try:
        gh.get(env, target.host, target.path(kind))
    except NotFoundError:
        raise missing(kind, canonical) from None
    return canonical


def parse(kind: str, canonical: str) -> Target:
    repo, _, name = canonical.partition(_MARKS[kind])
    return _target(repo, name, PUBLIC_HOST)


def missing(kind: str, canonical: str) -> NotFoundError:
    what, cure = (
        ("pull request", "Check the number") if kind == "pr" else ("branch", "Push it, or check its name")
    )
    return NotFoundError(
        f"GitHub has no {what} {canonical}",
        f"{cure}. For a private repository, see which account `gh auth status` names.",
    )


def _split_pr(spec: str) -> tuple[str | None, str]:
    found = re.fullmatch(r"(?ai)(?:(\S+?)/pull/|(\S*)#)?0*([1-9]\d{0,8})(?(1)(?:[/?#]\S*)?)", spec)
    if not found:
        raise InvalidInputError(
            f"{one_line(spec, 60)!r} is not a pull request",
            "Give its number, its link, or OWNER/REPO#NUMBER.",
        )
    return found[1] or found[2], found[3]


def _split_branch(spec: str, checkout: Checkout | None) -> tuple[str | None, str]:
    repo, name = None, spec.removeprefix("refs/heads/")
    if link := re.fullmatch(r"(?i)(https?://[^/]+/[^/]+/[^/]+)/tree/([^?#]+?)/?(?:[?#].*)?", spec):
        repo, name = link[1], unquote(link[2])
    elif re.fullmatch(_REPO, spec.partition("@")[0]) and "@" in spec:
        repo, _, name = spec.partition("@")
    elif spec in ("", "HEAD"):
        name = (checkout and checkout.branch()) or ""
    if not name or not name.isprintable() or re.search(r"[ ~^:?*\[\\]|\.\.|(^|/)([./]|$)", name):
        raise InvalidInputError(
            f"{one_line(spec, 60)!r} is not a branch", "Give its name, its link, or OWNER/REPO@BRANCH."
        )
    return repo, name


def _own_repo(kind: str, checkout: Checkout | None) -> str:
    if checkout:
        # In a fork, branches are pushed to `origin` while pull requests live upstream.
        if kind == "pr" and (upstream := checkout.git("config", "remote.upstream.url")):
            return upstream
        if (remote := checkout.remote()) and not os.path.isabs(remote):
            return remote
    raise InvalidInputError("this folder has no remote on GitHub", "Name the repository, as OWNER/REPO.")


def _target(repo: str, name: str, default_host: str) -> Target:
    repo = repo.strip()
    plain = canonical_remote(repo, "/") if ":" in repo else repo.rstrip("/").removesuffix(".git").lower()
    found = re.fullmatch(_REPO, plain.removeprefix("www."))
    if not found:
        raise InvalidInputError(
            f"{one_line(plain, 60)!r} is not a GitHub repository", "Name it as OWNER/REPO."
        )
    return Target(host=found[1] or default_host, owner=found[2], repo=found[3], name=name)
