"""The part of an error that a lesson may quote.

Output can be written by anyone, so only the stock words of error messages and words that were typed are kept. The
quotation ends at the first other word.
"""

from __future__ import annotations

import errno
import re
from collections.abc import Iterable

from memlib.upkeep.pitfalls.errors import OTHER, Error

MAX_WORDS = 12
_LINKING = frozenset(
    "a an the to of in on at for from by with or and is are was be as but this that it".split()
)
_STOCK = (
    _LINKING
    | frozenset(
        """no not cannot can't could couldn't does doesn't did don't has have isn't wasn't which when without outside
    inside only most least more too many few one any such all longer been either near must currently parent renamed
    error errors err fatal failed failure usage bad unknown unrecognized unrecognised recognized invalid illegal
    unexpected expected unsupported supported missing found find defined undefined provided specified given required
    requires needed needs denied refused unable exist exists named valid allowed permitted available enabled
    installed initialized configured trusted set empty ambiguous deprecated removed incompatible mismatch locked
    outdated stale extra unterminated unmatched accepts received takes exclude excluded contain match matches precede
    connect connection reach running listening started open read load locate parse resolve detect determine access
    command commands subcommand option options flag flags shorthand switch argument arguments arg(s parameter choice
    predicate primary operator operand script task target targets rule recipe make build constraints package packages
    module modules main project workspace workspaces repository directory folder file files path paths config
    configuration settings profile context manifest lock lockfile dependency dependencies version engine environment
    variable env externally-managed-environment url type protocol scheme format syntax expression pattern wildcard
    token substitution event attribute label code characters character input output stdin terminal tty device
    server daemon service socket host localhost port database table relation role schema cluster container image
    permission root internal external use http request method resource endpoint name value key id branch upstream
    remote revision pathspec current default docker redis git go node python
    modulenotfounderror importerror keyerror oserror runtimeerror connectionrefusederror operationalerror
    filenotfounderror eunsupportedprotocol eresolve ebadengine
    package.json cargo.toml go.mod pyproject.toml makefile gemfile pom.xml justfile tsconfig.json""".split()
    )
    | {name.lower() for name in errno.errorcode.values()}
)
_MARKS = "'\"`‘’“”()[]:,.!?*-"
_CLIENT_STATUS = r"4\d\d"


def quotation(error: Error, typed: Iterable[str]) -> str:
    """Empty if nothing that tells can be quoted."""
    known = {word.strip(_MARKS).lower() for word in typed}
    runs: list[list[re.Match[str]]] = [[]]
    for word in re.finditer(r"\S+", error.line):
        plain = word[0].strip(_MARKS).lower()
        is_safe = not plain or plain in _STOCK or plain in known or re.fullmatch(_CLIENT_STATUS, plain)
        if is_safe:
            runs[-1].append(word)
        if not is_safe or word[0].endswith((".", "!", "?")):
            runs.append([])
    runs = [run for run in runs if run and run[-1].end() > error.start]
    if error.cause == OTHER:
        runs.sort(key=len, reverse=True)
    for run in runs:
        words = [word[0] for word in run[:MAX_WORDS]]
        while words and words[-1] in _LINKING and words[-2:-1] != ["--"]:  # as in `illegal option -- a`
            words.pop()
        if len(words) > 1:
            return " ".join(words).strip("*:,. ")
    return ""
