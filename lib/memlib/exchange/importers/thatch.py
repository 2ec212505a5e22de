"""Thatch: one SQLite file of entries, predictions and behaviours."""

from __future__ import annotations

import os
import re
from collections import defaultdict

from memlib.base.errors import InvalidInputError
from memlib.exchange.importers.model import EVERYWHERE, Haul, Note, Pair, Place, Signal
from memlib.exchange.importers.tables import Row, Tables, number, opened
from memlib.exchange.importers.values import MAX_SIGNALS, paragraphs, signals_from, utc
from memlib.hosts.transcripts.places import folder
from memlib.store.workspace import Workspace

_WEIGHTS = {"confirm": 1.0, "ham": 1.0, "disconfirm": -1.0, "spam": -1.0, "soft": -0.25}
_NEUTRAL_RATING, _WEIGHT_PER_POINT = 5, 0.6  # so that 10 is just strong, and 1 just short of quarantine


def read(workspace: Workspace, path: str | None, haul: Haul) -> None:
    usual = os.path.join(folder(workspace.env, "XDG_CONFIG_HOME", ".config"), "thatch", "thatch.db")
    path = path or workspace.env.get("THATCH_DB_PATH") or usual
    path = os.path.join(path, "thatch.db") if os.path.isdir(path) else path
    with opened(path) as tables:
        if "entries" not in tables.names:
            raise InvalidInputError(f"{path} is not a Thatch database: it has no `entries`")
        haul.begin(path)
        reader = _Reader(tables, haul)
        reader.entries()
        reader.guesses("prediction")
        reader.guesses("behavior")


class _Reader:
    def __init__(self, tables: Tables, haul: Haul) -> None:
        self._tables, self._haul = tables, haul
        self._places = {"global": EVERYWHERE}
        self._folders = defaultdict(list)
        for row in tables.rows("repo_paths", "repo_slug main_path"):
            self._folders[row["repo_slug"]].append(row["main_path"])

    def _place(self, store: str) -> Place:
        def fits(root: str, remote: str) -> bool:
            return remote.endswith(f"/{store.lower()}") if "/" in store else os.path.basename(root) == store

        place = Place(store) if store == "unknown" else Place(store, tuple(self._folders[store]), fits=fits)
        return self._places.setdefault(store, place)

    def entries(self) -> None:
        haul, keys = self._haul, {}
        columns = "slug store label content branch confidence archived created_at updated_at recall_count"
        for row in self._tables.rows("entries", columns):
            name = f"{row['store']}: {row['label']}"
            key = keys[row["store"], row["slug"]] = f"{row['store']} {row['slug']} {row['created_at']}"
            with haul.trying(name):
                rating = min(max(number(row["confidence"]) or _NEUTRAL_RATING, 1), 10)
                weight = (rating - _NEUTRAL_RATING) * _WEIGHT_PER_POINT
                label, body = row["label"], row["content"].strip()
                if body.partition("\n")[0].strip() == f"# {label}":
                    body = body.partition("\n")[2]
                note = self._note(row, key, name, paragraphs(label, body))._replace(
                    state="forgotten" if number(row["archived"]) else "active",
                    branch=row["branch"] or None,
                    signals=[Signal(weight)] if weight else [],
                )
                haul.items.append(note)
                if number(row["recall_count"]):
                    haul.leave(name, "how often and when a memory was recalled; mem counts afresh")
        for row in self._tables.rows("dedup_pairs", "store slug_a slug_b status"):
            first, second = (keys.get((row["store"], row[side])) for side in ("slug_a", "slug_b"))
            if (
                first
                and second
                and row["status"] in ("duplicate", "supplement", "contradiction", "unrelated")
            ):
                haul.pairs.append(Pair(first, second, row["status"]))
            else:
                haul.leave(
                    f"{row['slug_a']}, {row['slug_b']}", "an unknown verdict, or one on a deleted entry"
                )

    def guesses(self, kind: str) -> None:
        haul, owner = self._haul, f"{kind}_id"
        matchers = {
            r["id"]: r["description"] for r in self._tables.rows(f"{kind}_matchers", "id description")
        }
        edges = self._grouped(f"{kind}_edges", owner, "matcher_id weight")
        events = self._grouped(f"{kind}_provenance", owner, "signal detail created_at")
        columns = "id store statement rationale confirm_count disconfirm_count created_at updated_at"
        for row in self._tables.rows(f"{kind}s", columns):
            name, why = f"{row['store']}: {row['statement']}", row["rationale"].strip()
            if re.search(r"-key:\S", why) and re.search(r"-version:\d", why):
                haul.leave(name, "a behaviour that Thatch ships, and you did not write")
                continue
            with haul.trying(name):
                linked = [edge for edge in edges[row["id"]] if edge["matcher_id"] in matchers]
                note = self._note(row, row["id"], name, paragraphs(row["statement"], why and f"Why: {why}"))
                when = [matchers[edge["matcher_id"]] for edge in linked]
                haul.items.append(
                    note._replace(kind=kind, when=when, signals=_signals(row, events[row["id"]]))
                )
                if any(number(edge["weight"] or "1") != 1 for edge in linked):
                    haul.leave(name, "the weights of triggers; in mem they count alike")
                if any(event["detail"] for event in events[row["id"]]):
                    haul.leave(name, "the remarks that came with feedback")
        used = {edge["matcher_id"] for group in edges.values() for edge in group}
        for unused in sorted(matchers.keys() - used):
            haul.leave(matchers[unused], "a situation that nothing is linked to")

    def _note(self, row: Row, key: str, name: str, text: str) -> Note:
        place, created, updated = self._place(row["store"]), utc(row["created_at"]), utc(row["updated_at"])
        return Note(place, key, name, text, created=created, updated=updated)

    def _grouped(self, table: str, owner: str, columns: str) -> defaultdict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self._tables.rows(table, f"{owner} {columns}"):
            groups[row[owner]].append(row)
        return groups


def _signals(row: Row, events: list[Row]) -> list[Signal]:
    """The log, which has dates, if it accounts for the counts."""
    ups, downs = number(row["confirm_count"]), number(row["disconfirm_count"])
    log = [Signal(_WEIGHTS[e["signal"]], utc(e["created_at"])) for e in events if e["signal"] in _WEIGHTS]
    logged = sum(max(each.weight, 0) for each in log), sum(max(-each.weight, 0) for each in log)
    return log if logged == (ups, downs) and len(log) <= MAX_SIGNALS else signals_from(ups, downs)
