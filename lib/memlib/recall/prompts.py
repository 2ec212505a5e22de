"""The parts of a prompt that are worth matching."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlib.search.query import STOP_WORDS, Query, parse_query

MAX_PARTS = 3  # each costs a run of the model and a search
PART_CHARACTERS = 280
END_CHARACTERS = 3_000  # how much is read from each end, so that a prompt's length does not matter
MIN_CLAUSE_TERMS = 3
_ERROR_LINE = r"(?i)error|exception|warning|fatal|panic|fail|denied|refused|cannot|unable|timed out"
_MESSAGE = r"[A-Za-z']+ [A-Za-z']+ [A-Za-z']+"

# Words that steer a conversation. A prompt made only of these names no subject.
CHATTER = frozenset(
    """ok okay k kk yes yeah yep yup nope nah sure fine good great nice cool perfect awesome right alright thanks
    thank thx ty cheers please pls hi hello hey bye continue go going ahead proceed carry keep next stop wait hold
    done try retry undo redo looks look sounds seems lgtm hmm hm huh oh ah lol oops sorry never mind nevermind works
    worked working now still one two first second last option way let lets thing things makes sense actually really
    well got get see think agree agreed exactly correct wrong finish""".split()
)
# Words that any request may use, so that sharing one says little.
_EVERYDAY = """add change check create delete remove fix make move rename replace run set show start update
use write read need want help find give put take tell say ask call look open close turn print list explain
implement build test code file folder function method class line name value variable type string number text
data error bug issue problem comment doc page user app project new old first last next same different other
good bad best better big small long short high low time day week month year today work way thing case part
place end top bottom left right up down out off over under back without instead also every always never many
much like know think mean try keep let come go get see return send load save default simple example script
loop python button screen title label image link message word version between whats dont doesnt cant im ive
could should please quick little bit something anything everything people one two three"""


def _bare(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending):
            return word.removesuffix(ending)
    return word


_EVERYDAY_STEMS = frozenset(map(_bare, _EVERYDAY.split()))


# Words of small mechanical edits, for which what the project has learned seldom matters.
_ROUTINE_STEMS = frozenset(
    map(
        _bare,
        """typo spelling misspelt rename comment docstring readme changelog format reformat indent indentation
        whitespace alphabetically alphabetize sort unused capitalise capitalize padding pad margin align colour
        color font icon wording todo blame diff gitignore extract inline""".split(),
    )
)
_QUESTION_WORDS = "how why what whats when where which who can should is do does".split()


def manner_of(prompt: str) -> dict[str, float]:
    """What sort of request it is, whatever its subject."""
    words = re.findall(r"\w+", prompt[:PART_CHARACTERS].lower())
    return {
        "question": float(bool(words) and words[0] in _QUESTION_WORDS),
        "routine edit": float(any(_bare(word) in _ROUTINE_STEMS for word in words)),
        "has pasted text": float(prompt.count("\n", 0, END_CHARACTERS) > 2),
    }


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
    text = ends_of(prompt)
    if text.startswith("/"):
        text = re.sub(r"^/[\w:-]+(\s|$)", "", text)  # a slash command's name
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) <= 2 and len(text) <= PART_CHARACTERS:
        request, fragments = text, _clauses(text)
    else:
        request, fragments = _around_pasted_text(lines)
    parts = [
        Part(_subject(each), is_fragment=bool(index)) for index, each in enumerate([request, *fragments])
    ]
    least = {False: 1, True: MIN_CLAUSE_TERMS}
    return [part for part in parts if len(part.query.terms) >= least[part.is_fragment]][:MAX_PARTS]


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
