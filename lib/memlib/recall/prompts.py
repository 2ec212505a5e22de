"""The parts of a prompt that are worth matching."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from memlib.recall.documents import outline_of
from memlib.search.query import STOP_WORDS, Query, parse_query

MAX_PARTS = 3  # each costs a run of the model and a search
PART_CHARACTERS = 280
END_CHARACTERS = 3_000  # how much is read from each end, so that a prompt's length does not matter
MIN_CLAUSE_TERMS = 3
SHORT_REQUEST_WORDS = 20
_ERROR_LINE = r"(?i)error|exception|warning|fatal|panic|fail|denied|refused|cannot|unable|timed out"
_MESSAGE = r"[A-Za-z']+ [A-Za-z']+ [A-Za-z']+"

# Words that steer a conversation. A prompt made only of these names no subject.
_ASSENT = "yes yeah yep yup ok okay k alright sure right correct exactly agree agreed lgtm nope nah wrong"
_COURTESY = "hi hello hey bye cheers please pls thanks thank thx sorry"
_EXCLAMATIONS = "ah aha oh oops ugh hm hmm huh um wow lol good great fine nice cool perfect awesome excellent"
_PACE = "go going ahead continue proceed carry keep next wait hold stop try retry undo redo done finish"
_FILLERS = """actually really well anyway maybe perhaps now still let lets think guess see look looks sounds seems
makes sense mind never nevermind get got works worked working thing things way option one two first second last"""
CHATTER = frozenset(f"{_ASSENT} {_COURTESY} {_EXCLAMATIONS} {_PACE} {_FILLERS}".split())

# Words that any request may use, so that sharing one says little: the commonest in English, and in any programming.
_VERBS = """add ask begin bring call change check close come create explain find follow get give go happen help keep
know leave let like look make mean move need open put read remove run say see seem send set show start take tell
think try turn use want work write"""
_NOUNS = """case day end example fact kind month name number part people place point problem question reason side thing
time today way week word year anything everything nothing something one two three"""
_QUALIFIERS = """bad best better big different first good great high large last little long low new next old other
right same short simple small also always back down even every instead many much never off out over under up without
cant doesnt dont im ive whats"""
_PROGRAMMING = """app bug build class code comment data default delete doc error file fix folder function implement
issue line list load message method page print project rename replace return save string test text type update user
value variable version md txt"""


def _bare(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending):
            return word.removesuffix(ending)
    return word


_EVERYDAY_STEMS = frozenset(map(_bare, f"{_VERBS} {_NOUNS} {_QUALIFIERS} {_PROGRAMMING}".split()))


# Words of small mechanical edits, for which what the project has learned seldom matters.
_PROOFREADING = "typo spelling misspelt grammar punctuation capitalise capitalize wording reword rephrase"
_LAYOUT = "format reformat indent indentation whitespace spacing align margin padding font colour color"
_TIDYING = "rename sort reorder alphabetically unused comment docstring readme changelog todo"
_ROUTINE_STEMS = frozenset(map(_bare, f"{_PROOFREADING} {_LAYOUT} {_TIDYING}".split()))
_QUESTION_WORDS = "how why what whats when where which who can should is do does".split()


def manner_of(prompt: str) -> dict[str, float]:
    """What sort of request it is, whatever its subject."""
    words = re.findall(r"\w+", prompt[:PART_CHARACTERS].lower())
    return {
        "question": float(bool(words) and words[0] in _QUESTION_WORDS),
        "routine edit": float(any(_bare(word) in _ROUTINE_STEMS for word in words)),
        "has pasted text": float(_has_pasted_text(prompt)),
    }


def _has_pasted_text(prompt: str) -> bool:
    return prompt.count("\n", 0, END_CHARACTERS) > 2


def is_wordy(prompt: str) -> bool:
    """A document, or prose of some length. A short request with a pasted log is neither."""
    text = ends_of(prompt)
    return bool(outline_of(text)) or (len(text.split()) > SHORT_REQUEST_WORDS and not _has_pasted_text(text))


def is_everyday(word: str) -> bool:
    return _bare(word) in _EVERYDAY_STEMS


class Part(NamedTuple):
    query: Query
    is_fragment: bool  # a clause or a pasted line, rather than the request as a whole


def ends_of(prompt: str) -> str:
    return (
        prompt
        if len(prompt) <= 2 * END_CHARACTERS
        else f"{prompt[:END_CHARACTERS]}\n{prompt[-END_CHARACTERS:]}"
    )


def parts_of(prompt: str) -> list[Part]:
    """The request, then its clauses or the error lines pasted with it. None if it names no subject."""
    return list(_parts_of(ends_of(prompt)))


@lru_cache(maxsize=1)  # several steps ask about one prompt
def _parts_of(text: str) -> list[Part]:
    if text.startswith("/"):
        text = re.sub(r"^/[\w:-]+(\s|$)", "", text)  # a slash command's name
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if gist := _gist_of(text):
        request, *fragments = gist
    elif len(lines) <= 2 and len(text) <= PART_CHARACTERS:
        request, fragments = text, _clauses(text)
    else:
        request, fragments = _around_pasted_text(lines)
    parts = [
        Part(_subject(each), is_fragment=bool(index)) for index, each in enumerate([request, *fragments])
    ]
    least = {False: 1, True: MIN_CLAUSE_TERMS}
    return [part for part in parts if len(part.query.terms) >= least[part.is_fragment]][:MAX_PARTS]


def without_detail(prompt: str) -> str:
    """A document's gist, or any other prompt whole."""
    return " ".join(_gist_of(ends_of(prompt))) or prompt


def _gist_of(text: str) -> list[str]:
    """What a pasted plan or other Markdown document is about, with what is asked of it. Empty for any other prompt."""
    if not (outline := outline_of(text)):
        return []
    asked = [line for line in (outline.before, outline.after) if _has_a_subject_of_its_own(line)]
    return [each[:PART_CHARACTERS] for each in (*asked, outline.title, outline.opening) if each]


def _has_a_subject_of_its_own(line: str) -> bool:
    """Unlike "Implement the following plan:"."""
    return sum(not is_everyday(term.text) for term in _subject(line[:PART_CHARACTERS]).terms) > 1


def _subject(text: str) -> Query:
    query = parse_query(text)
    terms = [term for term in query.terms if term.text not in CHATTER and term.text not in STOP_WORDS]
    return query._replace(terms=terms if any(not term.text.isdecimal() for term in terms) else [])


def _clauses(text: str) -> list[str]:
    clauses = [
        each for each in re.split(r"[,;.?!]\s|\n| and | then ", text) if len(each.split()) >= MIN_CLAUSE_TERMS
    ]
    return sorted(clauses, key=len, reverse=True) if len(clauses) > 1 else []


def _around_pasted_text(lines: list[str]) -> tuple[str, list[str]]:
    """The request comes first or last, and the pasted lines that matter give an error in words."""
    if not lines:
        return "", []
    errors = [line for line in lines[1:] if re.search(_ERROR_LINE, line[:PART_CHARACTERS])]
    errors.sort(key=lambda line: -min(len(re.findall(_MESSAGE, line[:PART_CHARACTERS])), 2))
    ending = lines[-1][-PART_CHARACTERS:] if len(lines) > 1 or len(lines[0]) > PART_CHARACTERS else ""
    is_prose = len(re.findall(_MESSAGE, ending)) > 1
    fragments = [*errors[:1], ending, *errors[1:]] if is_prose else [*errors, ending]
    return lines[0][:PART_CHARACTERS], list(dict.fromkeys(each[:PART_CHARACTERS] for each in fragments))
