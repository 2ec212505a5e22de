"""The memories that may be given unasked. Apart from `injection`, so that the gate need not load that."""

from __future__ import annotations

from memlib.memories.filters import Filters, memory_corpus
from memlib.memories.scopes import visible_scopes
from memlib.memories.standing import ON_THIS_BRANCH
from memlib.search.corpus import Corpus
from memlib.store.workspace import Workspace


def injectable(workspace: Workspace) -> Corpus:
    corpus = memory_corpus(workspace, Filters(visible_scopes(workspace)))
    branch = workspace.checkout.branch() if workspace.checkout else None
    return corpus._replace(
        condition=f"{corpus.condition} AND {ON_THIS_BRANCH}", bindings=corpus.bindings | {"branch": branch}
    )
