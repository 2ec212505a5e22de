"""Ranking code: words and meaning, each standardised over the candidates, and then names and places."""

from __future__ import annotations

from contextlib import closing

from memlib.base.errors import NotFoundError
from memlib.base.text import storable
from memlib.code import roles
from memlib.code.index import chunk_queries
from memlib.code.index.access import CodeIndex, open_index
from memlib.code.index.cards import card_collection
from memlib.recall import code_signals
from memlib.recall.code_signals import Place, Places
from memlib.recall.hits import CodeHit, Hit, Request, hit_fields
from memlib.recall.relatedness import UNASKED_CODE, USUAL, coverage, related_rows
from memlib.search.corpus import Corpus
from memlib.search.fusion import Ranked, Signal, best, fuse, standardised
from memlib.search.lexical import Lexical, match_lexically
from memlib.search.query import Query
from memlib.store.workspace import Workspace

WEIGHTS = {
    "words": 0.6,
    "meaning": 0.5,
    "exact": 1.0,
    "definition": 10.0,
    "named file": 14.0,
    "symbol's name": 2.0,
    "file's name": 3.0,
    "folder's name": 2.0,
    "file's support": 0.5,
    "file's meaning": 0.75,
    "file's words": 5.0,
    "test or example": -7.0,
    "copy": -7.0,
    "not code": -7.0,
    "same file": -4.0,
}
RETIRED = {"use": 0.0}  # release 0.1.0 had it in every hit's `explain`, so programs may look it up
CANDIDATES = 100
MATCHES_PER_CANDIDATE = 10  # a file's words are counted over many more pieces than are ranked
# A piece needs one of these to be a hit at all.
MIN_SHARE = 0.2  # of the query's words, rare ones counting for more
MIN_SHARE_OF_BEST = 0.25  # once some piece has MIN_SHARE
MIN_SURPRISE = 3.0  # standard deviations closer than unrelated text


def search_code(workspace: Workspace, index: CodeIndex, request: Request) -> list[Hit]:
    corpus = Corpus(index.db, "chunks", "1", {}, [card_collection(workspace, index)])
    query, depth = request.query, max(CANDIDATES, request.limit)
    lexical = match_lexically(corpus, query, depth, strict=request.by_words_only, regex=request.regex)
    if request.regex is not None:
        query = Query("", [])  # a pattern names nothing
    matching = _places(corpus, best(lexical.share, depth * MATCHES_PER_CANDIDATE))
    rows = _by_words(corpus, query, lexical, matching, depth)
    relevant = rows & {*_with_enough_words(lexical), *lexical.exact}
    cosines: dict[int, float] = {}
    surprise: dict[int, float] = {}
    if request.embedder and request.vector is not None:
        from memlib.search.meaning import Meaning

        meaning = Meaning(corpus, request.embedder, request.vector)
        cosines = meaning.nearest(depth) | meaning.of(rows)
        surprise = {row: request.embedder.calibration.surprise(cosine) for row, cosine in cosines.items()}
        relevant |= {row for row in surprise if surprise[row] >= MIN_SURPRISE}
    bar = UNASKED_CODE if request.everywhere else USUAL
    related = related_rows(request, lexical, coverage(request, lexical), surprise, bar)
    # Someone who asks for code is shown the near misses too, once anything is related.
    if request.everywhere or not related:
        relevant &= related
    places = _places(corpus, [*(rows | cosines.keys())])
    signals = _signals(places, matching, query, lexical, cosines)
    relevant |= {*signals["definition"], *signals["named file"]}
    ranked = fuse(places.keys() & relevant, signals, WEIGHTS, len(places))
    ranked = code_signals.spread_over_files(ranked, places, "same file", WEIGHTS["same file"])
    return _hits(corpus, ranked[: request.limit], places, lexical)


def text_of_hit(workspace: Workspace, hit_id: str) -> str:
    """The piece that holds `path:line`."""
    path, _, line = hit_id.rpartition(":")
    if index := open_index(workspace):
        with closing(index):
            if text := chunk_queries.text_at(index.db, storable(path), int(line)):
                return text
    raise NotFoundError(f"the code index has nothing at {hit_id}", "Search again.")


def _places(corpus: Corpus, rows: list[int]) -> Places:
    found = corpus.look_up(f"n, t.{', t.'.join(Place._fields)}", "n", rows)
    return {row: Place(*fields) for row, *fields in found}


def _by_words(corpus: Corpus, query: Query, lexical: Lexical, matching: Places, depth: int) -> set[int]:
    """The best matches, and the best in source files, which tests and translations would crowd out."""
    in_source = {row: lexical.share[row] for row, place in matching.items() if place.role == roles.SOURCE}
    rows = {*best(lexical.share, depth // 2), *best(in_source, depth), *lexical.exact}
    # A common word's rows are not all read, but those that have it in their name must be.
    known = [match.term.expression for match in lexical.words.terms if match.frequency]
    rows.update(chunk_queries.rows_with_name_words(corpus.db, known, depth // 2))
    rows.update(chunk_queries.rows_defining(corpus.db, code_signals.asked_name(query), depth))
    for end in code_signals.asked_paths(query):
        rows.update(chunk_queries.rows_opening_files(corpus.db, end, depth))
    return rows


def _with_enough_words(lexical: Lexical) -> list[int]:
    """One word that the code never uses lowers every share, so a good match sets the bar for the rest."""
    top = max(lexical.share.values(), default=0.0)
    floor = min(MIN_SHARE, top * MIN_SHARE_OF_BEST) if top >= MIN_SHARE else MIN_SHARE
    return [row for row, share in lexical.share.items() if share >= floor]


def _signals(
    places: Places, matching: Places, query: Query, lexical: Lexical, cosines: Signal
) -> dict[str, Signal]:
    shares = {row: lexical.share.get(row, 0.0) for row in places}
    scale_words, scale_meaning = standardised([*shares.values()]), standardised([*cosines.values()])
    words = {row: scale_words(share) for row, share in shares.items()}
    trust = code_signals.embedded_share(places, shares, cosines) ** 2
    meaning = {row: trust * scale_meaning(cosine) for row, cosine in cosines.items()}
    matches = lexical.words.terms
    return {
        "words": words,
        "meaning": meaning,
        "exact": code_signals.quotation(lexical.exact, query),
        "definition": code_signals.definition(places, query),
        "named file": code_signals.named_file(places, query),
        "symbol's name": code_signals.symbol_name(places, matches),
        "file's name": code_signals.file_name(places, matches),
        "folder's name": code_signals.folder_name(places, matches),
        "file's support": code_signals.file_support(places, words),
        "file's meaning": code_signals.file_support(places, meaning),
        "file's words": code_signals.file_words(places, matching, matches),
        "test or example": code_signals.in_role(places, query, roles.TEST, roles.EXAMPLE),
        "copy": code_signals.in_role(places, query, roles.COPY),
        "not code": code_signals.in_role(places, query, roles.PROSE, roles.DATA),
    }


def _hits(corpus: Corpus, ranked: list[Ranked], places: Places, lexical: Lexical) -> list[Hit]:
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
                symbol=place.symbol,
                kind=place.kind or "file",
                text=text,
                **hit_fields("code", each._replace(parts=each.parts | RETIRED), lexical.words_in(each.row)),
            )
        )
    return hits
