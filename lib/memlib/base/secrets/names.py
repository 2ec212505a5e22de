"""Finding secrets that are known by the name they are given, in code, settings, flags and sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from memlib.base.secrets.mentions import CODE, Mention
from memlib.base.secrets.name_kinds import DOUBTFUL, SHORTEST, kind_of
from memlib.base.secrets.values import (
    KEY,
    PASSWORD,
    Find,
    is_literal,
    looks_chosen,
)

_CUES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "sess", "_pat", "psk", "salt", ".sid", "pin")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 60
_JUDGED_CHARACTERS = 120  # of a long value

_TYPE = r"[&*]?(?:'static )?(?i:str|string|text|secretstr|optional\[str\]|str \| none|final(?:\[str\])?)\??"
_JOINTS = {
    "element": r"""(?:>|["']>|</key>\s*<string>)(?=[^<\n]{3,500}</)""",
    "field": r"""["']? +(?i:value)=|["']?\r?\n[ \t]*value: *|["'], *["']?(?i:value)["']?: *"""
    r"""|" \{\s*default *= *|: *[|>]-?\r?\n +""",
    "assigned": rf"""(?:\\?["'`])?(?:\]|\[\d*\]|\*\*)?(?:(?:: ?| | As ){_TYPE})?[ \t]{{0,30}}"""
    r"(?:=>|[:?]=|===?(?= ?[\"'])|<-|:-(?=[^\s}]+\})|=|：|:(?!:)(?:\*\*)?)[ \t]{0,30}"
    r"""(?:\r?\n[ \t]+(?=["']))?(?:\[\]byte\(|Secret(?:Str)?\(|String::from\(|\w+\.from(?:hex)?\()?""",
    "argument": r"""\\?["'](?:, ?|\) (?:\|\||\?\?|or) )(?=\\?["'])|\((?=["'])| (?:\|\||\?\?) (?=["'])""",
    "sentence": r"(?: code| number)?(?: (?:for|of|to|on|at|in)(?: [\w.@/'-]{1,40}){1,4}?)?"
    r"(?:(?: (?:is|was|are|be|to|as|now|still|just|been|has|should|will|set|reset|changed|ist)){1,4}:?|:)\s{1,4}",
    "space": r"[ \t]{1,30}(?:(?:[|→-]|->|<<<) +|\((?=\S+\)))?|'s ",
}
_VALUE = (
    r"""(?:[bru@NL]?(?:\\?"){1,3}(?P<double>[^"\n]{3,4000}?)\\?"|[bruN]?'(?P<single>[^'\n]{3,4000})'"""
    r"""|`(?P<ticked>[^`\n]{3,500})`|["']?(?P<bare>[^\s"'`\\<]{3,4000}))"""
)
_LONG_VALUE = r"[\w+/=%.:~-]{16}"
_LINE_MARK = r"^(?: *\d+[\t→:]|[\w./-]+:\d+:|\+)"  # what a file viewer, grep or a diff puts before a line
_OTHER_ASCII_NAMES = (*"passwort kennwort contrasena senha wachtwoord parola".split(), "mot de passe")
_OTHER_NAMES = (
    *"contraseña hasło lösenord şifre jelszó пароль 密码 密碼 パスワード 비밀번호".split(),
    "password è",
)
_RAREST_LETTERS = {name: max(name) for name in _OTHER_NAMES}  # which are far quicker to look for
_IS = r":|：|是|为|為|は|[는은] | (?:ist|lautet|es|est|é|è|is|är|to|это|[-—–]) "
# A password is taken to be ASCII, since some scripts put no space after it.
_OTHER_TOLD = (
    rf"""(?:["']? ?[:=]|[^\n.,;:=(]{{0,30}}?(?:{_IS})| ) ?["'`]?([!#-&(-;=?-_a-~]{{5,99}}[0-9A-Za-z!])"""
)
_OTHER_ASSIGNED = r"""(?:(?<=[A-Z])=|["']? ?= ?["'](?=\w+["']))([a-z0-9]{4,99})\b"""
_compiled = lru_cache(maxsize=None)(re.compile)


def find(text: str, lowered: str) -> Iterator[Find]:
    done = 0
    for start, end in _names_with_cues(text, lowered):
        kind = kind_of(text[start:end]) if end > done else None
        if kind and (found := _value_after(text, start, end, kind)):
            done = found.end
            yield found
    yield from _in_other_tongues(text, lowered)


def _in_other_tongues(text: str, lowered: str) -> Iterator[Find]:
    """Their sentences are not understood, so the value must be assigned or look like a password."""
    others = [name for name, letter in _RAREST_LETTERS.items() if letter in text or letter.upper() in text]
    if others:
        lowered = text.replace("İ", "I").lower()  # the one letter that grows in lower case
    for name in filter(lowered.__contains__, (*_OTHER_ASCII_NAMES, *others)):
        for named in re.finditer(name, lowered):
            match = _compiled(_OTHER_TOLD).match(text, named.end())
            is_password = match and (match[1].isdecimal() or looks_chosen(match[1]))
            if not (match and is_password) or re.fullmatch(CODE, match[1]):
                match = _compiled(_OTHER_ASSIGNED).match(text, named.end())
            if match and is_literal(match[1]) and match[1] != name:
                yield Find(*match.span(1), PASSWORD)


def _names_with_cues(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    ends = set()
    for cue in _CUES:
        place = lowered.find(cue)
        while place >= 0:
            rest = lowered[place : place + _LONGEST_NAME]
            end = place + len(rest) - len(rest.lstrip(_NAME_CHARACTERS))
            ends.add(end)
            place = lowered.find(cue, end)
    for end in sorted(ends):
        before = lowered[max(end - _LONGEST_NAME, 0) : end]
        start = end - len(before) + len(before.rstrip(_NAME_CHARACTERS))
        if text[start - 1 : start + 1] == "\\n":
            start += 1
        yield start, end


@lru_cache(maxsize=1)
def _joints() -> list[tuple[str, re.Pattern[str]]]:
    return [(joint, re.compile(pattern)) for joint, pattern in _JOINTS.items()]


def _value_after(text: str, start: int, end: int, kind: str) -> Find | None:
    name = text[start:end]
    for joint, pattern in _joints():
        if not (joined := pattern.match(text, end)):
            continue
        match = _compiled(_VALUE).match(text, joined.end())
        if not match or len(match[0]) < SHORTEST[kind]:
            continue
        lead = text[max(start - _LONGEST_NAME, 0) : start].rpartition("\n")[2]
        if name.lower() == "key" and re.search(
            r"(?i)\b(api|access|secret|licen[cs]e|private|signing) $", lead
        ):
            kind = KEY
        if (
            kind == DOUBTFUL
            and not name.isupper()
            and not _compiled(_LONG_VALUE).match(match[match.lastindex or 0])
        ):
            continue
        lead = _compiled(_LINE_MARK).sub("", lead)
        place = match.start(match.lastindex or 0)
        is_bare = match.lastgroup == "bare"
        value = _trimmed(match["bare"], lead, name, joint) if is_bare else match[match.lastindex or 0]
        after = text[place + len(value) : place + len(value) + _LONGEST_NAME].partition("\n")[0].rstrip()
        mention = Mention(lead, name, joint, joined[0], value[:_JUDGED_CHARACTERS], after, is_bare=is_bare)
        if len(value) < 4 or mention.is_running_text():
            continue
        if is_literal(mention.value) and mention.holds_secret(kind):
            return Find(place, place + len(value), PASSWORD if re.search("(?i)pass|pw|pin", name) else KEY)
    return None


def _trimmed(value: str, lead: str, name: str, joint: str) -> str:
    """A value without quotes ends before the next parameter, and before the punctuation around it."""
    if joint == "element" or value.isalnum():
        return value
    value = re.split(r"&(?:amp;|&|[\w.-]+=)|[;,][\w.-]+[=:]", value)[0]
    if lead.endswith((";", "(", ",", ", ", "{")) or not name.isupper():
        value = re.split(r"[;,][A-Za-z_]*$|\)[;,.)]", value)[0]
    if lead.endswith("${"):
        value = value.partition("}")[0]
    return value.rstrip(".,;:)]}>*…")
