"""Finding the sentences in which a person corrects the agent, or lays down something meant to last.

Every prompt passes through here. A pattern is compiled only once the text has one of the phrases that it needs.
"""

from __future__ import annotations

import re

# From the weakest: it may concern only its moment; it reads like a rule; the person says that they said it before.
PASSING, LASTING, REPEATED = 1, 2, 3
END_CHARACTERS = 1_200  # how much is read from each end

_START = r"(?:^\W*|[,;:(—–] ?| - |\b(?:and|but|so|also|please|pls|just|no|ok|you to|(?:can|could) you) )"
_OPENING = r"^\W*(?:(?:no|nope|wrong|actually|wait|but|hey|note|fyi|btw|also|again|remember|sorry|oh)\W+)*"
_VERB = (
    r"(?!mind\b|been\b|seen\b|got\b|had\b|saw\b|said\b|heard\b|thought\b|the\b|an?\b"
    r"|\w+(?:[^e]ed|[^s]s|[^r]ing)\b)\w"
)
_DO_NOT = r"(?:don'?t|do not)"
_PLACE = r"(?:repo|repository|project|codebase|code base|monorepo|team|company|shop)"
_HERE = rf"(?:here|(?:in|on|for|across|throughout) (?:this|our|the whole|the entire) {_PLACE})\b"

# Each sign: its strength, the phrases of which it needs one, as `_spaced` gives them, and its pattern.
_SIGNS = (
    (
        REPEATED,
        "told you|i said|ve said|already said|asked you|mentioned|explained|keep telling|keep saying",
        r"\b(?:i|we)(?:'ve| have)? (?:(?:already|just) )?told you|\bdid(?:n'?t| not) i tell"
        r"|\bi(?:'ve| have| already)+ (?:said|asked you|mentioned|explained)"
        r"|\b(?:as|like) i (?:said|mentioned|explained)"
        r"|\bi (?:said|asked you|mentioned)\b.{0,40}\b(?:before|earlier|already|last time|yesterday|twice)"
        r"|\bi keep (?:telling|saying)|\bi (?:said|asked you) (?:not|never|no|to never|to always|always|don'?t)\b",
    ),
    (REPEATED, "tell you", r"\bdid(?:n'?t| not) i (?:already |just )?tell you|\bi have to tell you"),
    (REPEATED, "many times|more times", r"\bhow many (?:more )?times (?:do|have|must|did) (?:i|we)\b"),
    (
        REPEATED,
        "last time|second time|third time|th time|time i",
        r"\bfor the (?:last|second|third|\w+th) time[,:]|\btime i(?:'ve| have)? (?:told|said|asked)",
    ),
    (
        REPEATED,
        "it again|that again|this again| again please| again don| again do not| again no| again use"
        "| again we| again stop"
        "| again never| again always",
        r"\byou(?:'re| are|'ve| have)? (?:did|done|doing) (?:it|that|this) again"
        rf"|^\W*(?:once |yet )?again[,:!]+ (?:please )?(?:{_DO_NOT}|no|use|we|stop|never|always)\b",
    ),
    (
        LASTING,
        "from now|from here|from this point",
        r"\bfrom (?:now|here|this point) (?:on|onwards?|forward)\b",
    ),
    (LASTING, "ing forward|henceforth", r"\b(?:going|moving) forwards?\b|\bhenceforth\b"),
    (
        LASTING,
        "future",
        rf"{_START}in (?:the )?future\b(?!,? (?:we|i|it|this|there)(?:'ll| will| want| can))"
        rf"|\bfor (?:the future|future reference)[,:]"
        rf"|{_START}(?:in|for) (?:all )?future (?:sessions|conversations|work)"
        rf"|{_START}(?:{_DO_NOT}|use|avoid|ask)\b.*\bin (?:the )?future\b",
    ),
    (
        LASTING,
        "next time",
        rf"{_START}(?:for )?next time\b(?! (?:i|it|the|we|a)\b)|\b(?:first|instead) next time",
    ),
    (
        LASTING,
        "always|never",
        rf"(?:{_START}|\b(?:you|we)(?: should| must| need to| have to| want to| are to)? |\b(?:sure|remember) to )"
        rf"(?:always|never),? {_VERB}|\b(?:must|should) (?:always|never)\b|\bi (?:always|never) want"
        r"|\b(?:is|are) never to\b",
    ),
    (LASTING, "don't|dont|do not", rf"{_START}{_DO_NOT} (?:ever\b|[^,;]*\b(?:again|anymore|ever)\W*$)"),
    (LASTING, "circumstances|off limits", r"\bunder (?:no|any) circumstances|\boff.limits\b"),
    (LASTING, "allowed", r"\byou(?:'re| are) (?:not|never) allowed|\b(?:not|n't) allowed " + _HERE),
    (
        LASTING,
        "we use|we only|we all |we now|we no |we prefer|we follow|we don|we do not",
        rf"{_OPENING}we (?:only |all |now |no longer )?(?:use|prefer|follow)\b"
        rf"|{_OPENING}we {_DO_NOT} (?!need|have|know|want|see|get|care|seem)\w"
        rf"|\bwe (?:only |{_DO_NOT} )?(?:use|prefer|follow)\b.*\b{_HERE}",
    ),
    (
        LASTING,
        " no we| nope we",
        r"^\W*no(?:pe)?\W+we(?:'re| are) (?:on|using)\b"
        rf"|^\W*no(?:pe)?\W+we (?!need|have|want|should|can|could|will|did|do|are|were|just|still|already){_VERB}",
    ),
    (
        LASTING,
        " here ",
        r"\bwe (?:only )?(?:write|keep|put|name|run|call|squash|rebase|indent|deploy)\b.*\bhere\b"
        r"|\bhow we do (?:it|things) here|^\W*(?:around )?here,? we (?:use|prefer|don'?t)\b",
    ),
    (
        LASTING,
        "we agreed|we decided|switched|moved|migrated",
        r"\bwe (?:agreed|decided) (?:to|not|on|that)\b"
        rf"|{_START}we(?:'ve| have)? (?:switched|moved|migrated) (?:to|from|off|away)\b",
    ),
    (
        LASTING,
        "this repo|our repo|the repo |project|codebase|code base|monorepo|team|company",
        rf"{_START}(?:in|on|for) (?:this|our) {_PLACE},? (?:we|you|use|all|every|only|{_DO_NOT})\b"
        rf"|{_START}(?:this|our|the) {_PLACE} (?:only )?(?:uses|prefers|follows|requires"
        rf"|does(?:n'?t| not) (?:use|allow))\b"
        rf"|{_START}(?:{_DO_NOT}|use|avoid|only|no(?=\s))\b.*\b(?:in|across) (?:this|our) {_PLACE}"
        rf"|\b(?:we(?! need| have| can)|must|go(?:es)? in|belongs?)\b.*\bin (?:this|our) {_PLACE}\W*$",
    ),
    (
        LASTING,
        "rule|convention|policy|standard is|style is|style here|practice is|preference",
        r"\b(?:our|my|house|team|project) (?:\w+ )?(?:rule|convention|policy|standard|style|practice"
        r"|preference)(?: here)?(?: is\b|:)"
        rf"|\bas a (?:general )?rule\b|\bby convention"
        rf"|{_START}(?:(?:new|general|ground|one) )?(?:rule|convention|policy):"
        r"|\bthe (?:rule|convention|policy) (?:here )?is\b|\bmake (?:it|that|this) a rule",
    ),
    (
        LASTING,
        "remember|in mind",
        rf"{_START}(?:remember(?:[,:]| (?:that|this|to|not|we|i|you)\b)|(?:keep|bear) (?:(?:this|that) )?in mind)",
    ),
    (
        LASTING,
        "prefer|when you|want you|ever want",
        r"\bi (?:really |generally |usually |much |strongly )?prefer\b|^\W*(?:please )?prefer \w"
        rf"|\bi (?:hate|{_DO_NOT} like) (?:it )?when you|\bi {_DO_NOT} (?:ever want|want you (?:to|\w+ing))\b",
    ),
    (LASTING, "stop |quit |you keep", rf"{_START}(?:stop|quit) \w+ing\b|\byou keep \w+ing\b"),
    (
        LASTING,
        "whenever|time you|time i ",
        rf"{_START}(?:whenever|(?:every|each|any) ?time) (?:you|i (?:ask|say))\b"
        r"|\b(?:whenever|(?:every|each|any) time) you\b",
    ),
    (
        LASTING,
        "before every|after every",
        r"\b(?:before|after) every (?:commit|push|change|edit|pr|merge|release)\b",
    ),
    (
        LASTING,
        "unless i|without asking|without my|without checking",
        rf"{_START}{_DO_NOT} .*\b(?:unless i|without (?:asking|my|checking with))\b",
    ),
    (
        LASTING,
        " use ",
        rf"^\W*no(?:pe)?\W+(?:please )?use \S+(?: instead| here)?\W*$"
        rf"|^\W*(?:please )?(?:only (?:ever )?use|when \w+ing [^,]*, use)\b"
        rf"|{_START}use [^\s,]+(?: here)?,? (?:and )?(?:not|never) \S"
        rf"|{_START}{_DO_NOT} use [^\s,]+(?: here)?[,;] use\b",
    ),
    (
        LASTING,
        "don't|dont|do not",
        rf"{_OPENING}(?:please )?{_DO_NOT} (?:use|add|write|put|edit|touch|modify|mock|import|hard.?code|push|commit) "
        r"(?!.*\b(?:it|this|that|these|those|them|yet|now|just|anything)\b)",
    ),
    (PASSING, " use ", rf"{_START}use .*\b(?:not|instead|rather than)\b"),
    (PASSING, "don't|dont|do not|avoid ", rf"{_START}(?:{_DO_NOT}|avoid) \w"),
)
# Without one of these among a message's first words, `prose.is_correction` is not asked.
_OBJECTIONS = frozenset("no nope not wrong incorrect stop careful actually said meant shouldn't".split())
_FIRST_WORDS = 4
_TO_SPACES = str.maketrans(dict.fromkeys('.,;:!?()"*-—–…', " ") | {"’": "'"})
_QUOTED = r'"[^"]*"|“[^”]*”|`[^`]*`'
_ROLE = ("You are a", "You are the ", "Your task is")  # how a task for an agent opens, not a word to one
_WONDERING = (
    r"(?:\W*(?:and|but|so|also)\b)?\W*(?:if|why|how|what|should|shall|does|is|are|do (?:we|you|i))\b"
    r"|.*\b(?:maybe|might|perhaps|wonder)"
)
_REQUEST = r"\W*(?:(?:can|could|would|will) you|why do you keep)"


def corrections_in(text: str) -> dict[str, int]:
    """Each such sentence, with its strength."""
    ends = _spaced(
        text if len(text) <= 2 * END_CHARACTERS else f"{text[:END_CHARACTERS]} {text[-END_CHARACTERS:]}"
    )
    may_object = not _OBJECTIONS.isdisjoint(ends.split()[:_FIRST_WORDS])
    if text.startswith(_ROLE) or not (may_object or _signs_for(ends)):
        return {}
    from memlib.history import prose

    found = {}
    for at, sentence in enumerate(prose.own_sentences(text)):
        if strength := _strength_of(sentence):
            found[sentence] = strength
        elif at == 0 and may_object and prose.is_correction(sentence):
            found[sentence] = PASSING
    return found


def _spaced(text: str) -> str:
    """Its words in lower case, with one space around each."""
    return f" {' '.join(text.lower().translate(_TO_SPACES).split())} "


def _signs_for(spaced: str) -> list[tuple[int, str]]:
    return [
        (strength, pattern)
        for strength, needed, pattern in _SIGNS
        if any(phrase in spaced for phrase in needed.split("|"))
    ]


def _strength_of(sentence: str) -> int:
    plain = re.sub(_QUOTED, "it", sentence.lower().replace("’", "'"))
    signs = _signs_for(_spaced(plain))
    strength = next((strength for strength, pattern in signs if re.search(pattern, plain)), 0)
    if strength in (PASSING, LASTING) and not re.match(_REQUEST, plain):
        return 0 if plain.endswith("?") or re.match(_WONDERING, plain) else strength
    return strength
