"""Which of mem's scopes another tool's scope is. What cannot be placed never falls back to a wider one."""

from __future__ import annotations

import os
from functools import cached_property
from typing import NamedTuple

from memlib.base.git import Checkout, find_checkout
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.exchange import identities
from memlib.exchange.importers.model import EVERYWHERE, Place
from memlib.memories import repositories, scopes
from memlib.store.workspace import Workspace


class Destination(NamedTuple):
    label: str
    scope: str | None  # None until something is saved there
    checkout: Checkout | None = None
    remotes: tuple[str, ...] = ()


class Placer:
    def __init__(self, workspace: Workspace, chosen: str | None) -> None:
        self._workspace, self._db, self._chosen = workspace, workspace.db, chosen
        self._labels = scopes.scope_labels(workspace)
        self._forced = None
        if chosen:
            scope = next(iter(scopes.scopes_to_read(workspace, [chosen])), None)
            here = self._at(workspace.cwd)
            is_here = here and (chosen.lower() == "repo" or (scope and scope == here.scope))
            checkout = here.checkout if here and is_here else None
            self._forced = Destination(self._labels.get(scope or "", chosen), scope, checkout)

    def find(self, place: Place) -> Destination | None:
        """Changes nothing. Clues are tried from the surest, and one that fits two repositories settles none."""
        if self._forced:
            return self._forced
        if place is EVERYWHERE:
            return Destination(scopes.USER, scopes.USER)
        found = [each for each in map(self._at, place.folders) if each]
        if len(_distinct(found)) != 1 and place.remotes:
            return self._by_remote(place.remotes)
        if not found:
            found = [
                destination
                for destination, root, remote in self._known
                if root in place.folders or (place.fits and place.fits(root, remote))
            ]
        return found[0] if len(_distinct(found)) == 1 else None

    def create(self, destination: Destination) -> str:
        if self._chosen:
            return scopes.scope_to_write(self._workspace, self._chosen)
        if destination.checkout:
            return repositories.register(self._db, destination.checkout)
        if not destination.remotes:
            return str(destination.scope)
        with self._db.write():  # it has no clone here yet
            record = _described(destination.remotes)
            return identities.match(self._db, record) or repositories.adopt(self._db, record, None)

    def _at(self, folder: str) -> Destination | None:
        if not (os.path.isabs(folder) and os.path.isdir(folder) and (checkout := find_checkout(folder))):
            return None
        scope = repositories.identify(self._db, checkout)
        return Destination(self._labels.get(scope or "", f"repo:{checkout.name}"), scope, checkout)

    def _by_remote(self, remotes: tuple[str, ...]) -> Destination:
        for destination, _, remote in self._known:
            if remote in remotes:
                return destination
        scope = identities.match(self._db, _described(remotes))
        return Destination(f"repo:{os.path.basename(remotes[0])}", scope, remotes=remotes)

    @cached_property
    def _known(self) -> list[tuple[Destination, str, str]]:
        """This repository and those that mem has seen, with each folder and remote."""
        known = []
        if (here := self._at(self._workspace.cwd)) and (checkout := here.checkout):
            roots = {checkout.root, checkout.common_dir.removesuffix("/.git")}
            known += [(here, root, repositories.own_remote(checkout) or "") for root in roots]
        for scope in scopes.list_scopes(self._workspace):
            if scope.id.startswith("repo:"):
                there = self._at(scope.path or "")
                checkout = there.checkout if there and there.scope == scope.id else None
                destination = Destination(f"repo:{scope.name}", scope.id, checkout)
                known += [(destination, scope.path or "", remote) for remote in scope.remotes or [""]]
        return known


def _described(remotes: tuple[str, ...]) -> Json:
    return {"id": f"repo:{new_id()}", "name": os.path.basename(remotes[0]), "remotes": remotes, "roots": []}


def _distinct(found: list[Destination]) -> set[object]:
    """Two new clones of one remote are one repository."""
    return {
        each.scope or (each.checkout and (repositories.own_remote(each.checkout) or each.checkout.common_dir))
        for each in found
    }
