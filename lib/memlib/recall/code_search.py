"""Ranking code: words and meaning, each standardised over the candidates, and then names and places."""

from __future__ import annotations

from contextlib import closing

from memlib.base.errors import NotFoundError
from memlib.base.text import storable
from memlib.code import roles
from memlib.code.cards import card_collection
from memlib.code.index import CodeIndex, open_index
from memlib.recall import code_signals
from memlib.recall.code_signals import Place
from memlib.recall.hits import CodeHit, Hit, Request, hit_fields
from memlib.search.corpus import Corpus
from memlib.search.fusion import Ranked, Signal, best, fuse, standardised
from memlib.search.lexical import Lexical, match_lexically
from memlib.search.query import Query
from memlib.store.workspace import Workspace

WEIGHTS = {
    "words": 1.0,
    "meaning": 0.5,
    "exact": 1.0,
    "definition": 10.0,
    "symbol's name": 1.0,
    "file's name": 4.0,
    "folder's name": 1.0,
    "file's support": 0.5,
    "file's meaning": 0.5,
    "file's words": 2.0,
    "variable": -1.0,
    "test or example": -7.0,
    "copy": -7.0,
    "not code": -7.0,
    "same file": -5.0,
}
CANDIDATES = 100
# A piece needs one of these to be a hit at all.
MIN_SHARE = 0.2  # of the query's words, rare ones counting for more
MIN_SURPRISE = 3.0  # standard deviations closer than unrelated text


def search_code(workspace: Workspace, index: CodeIndex, request: Request) -> list[Hit]:
    corpus = Corpus(index.db, "chunks", "1", {}, [card_collection(workspace, index)])
    query, depth = request.query, max(CANDIDATES, request.limit)
    lexical = match_lexically(corpus, query, depth, strict=request.by_words_only, regex=request.regex)
    rows = _by_words(corpus, request, lexical, depth)
    relevant = {row for row in rows if lexical.share.get(row, 0) >= MIN_SHARE or row in lexical.exact}
    cosines: dict[int, float] = {}
    if request.embedder and request.vector is not None:
        from memlib.search.meaning import Meaning

        meaning = Meaning(corpus, request.embedder, request.vector)
        cosines = meaning.nearest(depth) | meaning.of(rows)
        surprise = request.embedder.calibration.surprise
        relevant |= {row for row, cosine in cosines.items() if surprise(cosine) >= MIN_SURPRISE}
    found = corpus.look_up(f"n, t.{', t.'.join(Place._fields)}", "n", [*(rows | cosines.keys())])
    places = {row: Place(*fields) for row, *fields in found}
    signals = _signals(places, query if request.regex is None else Query("", []), lexical, cosines)
    ranked = fuse(places.keys() & {*relevant, *signals["definition"]}, signals, WEIGHTS, len(places))
    ranked = code_signals.spread_over_files(ranked, places, "same file", WEIGHTS["same file"])
    return _hits(corpus, ranked[: request.limit], places, lexical)


def text_of_hit(workspace: Workspace, hit_id: str) -> str:
    """The piece that holds `path:line`."""
    path, _, line = hit_id.rpartition(":")
    if index := open_index(workspace):
        with closing(index):
            sql = "SELECT text FROM chunks WHERE path = ? AND line <= ? ORDER BY line DESC LIMIT 1"
            if text := index.db.value(sql, (storable(path), int(line))):
                return str(text)
    raise NotFoundError(f"the code index has nothing at {hit_id}", "Search again.")


def _by_words(corpus: Corpus, request: Request, lexical: Lexical, depth: int) -> set[int]:
    """The best matches, and the best in source files, which tests and translations would crowd out."""
    share, words = lexical.share, lexical.words
    source = corpus._replace(condition=f"t.role = '{roles.SOURCE}'")
    in_source = {row: share[row] for (row,) in source.look_up("n", "n", best(share, depth * 10))}
    rows = {*best(share, depth // 2), *best(in_source, depth), *lexical.exact}
    if known := [match.term.expression for match in words.terms if match.frequency]:
        # A common word's rows are not all read above, but those that have it in their name must be.
        rows.update(
            corpus.db.column(
                "SELECT rowid FROM chunks_fts WHERE chunks_fts MATCH ? ORDER BY rank LIMIT ?",
                (f"names : ({' OR '.join(known)})", depth // 2),
            )
        )
    if request.regex is None:
        name = request.query.text.replace("::", ".").removesuffix("()")
        sql = "SELECT n FROM chunks WHERE owner = ? AND defines IS NOT NULL LIMIT ?"
        rows.update(corpus.db.column(sql, (name, depth)))
    return rows


def _signals(places: dict[int, Place], query: Query, lexical: Lexical, cosines: Signal) -> dict[str, Signal]:
    shares = {row: lexical.share.get(row, 0.0) for row in places}
    scale_words, scale_meaning = standardised([*shares.values()]), standardised([*cosines.values()])
    words = {row: scale_words(share) for row, share in shares.items()}
    trust = code_signals.embedded_share(places, shares, cosines) ** 2
    meaning = {row: trust * scale_meaning(cosine) for row, cosine in cosines.items()}
    matches = lexical.words.terms
    return {
        "words": words,
        "meaning": meaning,
        "exact": lexical.exact,
        "definition": code_signals.definition(places, query),
        "symbol's name": code_signals.symbol_name(places, matches),
        "file's name": code_signals.file_name(places, matches),
        "folder's name": code_signals.folder_name(places, matches),
        "file's support": code_signals.file_support(places, words),
        "file's meaning": code_signals.file_support(places, meaning),
        "file's words": code_signals.file_words(places, matches),
        "variable": code_signals.variable(places),
        "test or example": code_signals.in_role(places, query, roles.TEST, roles.EXAMPLE),
        "copy": code_signals.in_role(places, query, roles.COPY),
        "not code": code_signals.in_role(places, query, roles.PROSE, roles.DATA),
    }


def _hits(corpus: Corpus, ranked: list[Ranked], places: dict[int, Place], lexical: Lexical) -> list[Hit]:
    pieces = {row: rest for row, *rest in corpus.look_up("n, line, text", "n", [each.row for each in ranked])}
    hits: list[Hit] = []
    for each in ranked:
        if each.row not in pieces:  # another process has just indexed its file again
            continue
        place, (start, text) = places[each.row], pieces[each.row]
        line = place.defines or start
        hits.append(
            CodeHit(
                id=f"{place.path}:{line}",
                path=place.path,
                line=line,
                end_line=start + text.count("\n"),
                symbol=f"{place.path}::{place.owner}" if place.owner else place.path,
                kind=place.kind or "file",
                text=text,
                **hit_fields("code", each, lexical.words_in(each.row)),
            )
        )
    return hits
