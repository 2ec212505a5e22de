"""Taking secrets out of text before it is stored.

Secrets are known by their form or by the name they are given, never by entropy alone, so commit
hashes and UUIDs stay. Each rule has cheap cue words: most text meets no pattern at all.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memlib.base.text import MARKER

_PREFIXED_KEYS = {
    "akia": r"AKIA[A-Z0-9]{16}",
    "asia": r"ASIA[A-Z0-9]{16}",
    "aiza": r"AIza[\w-]{30,}",
    "ya29.": r"ya29\.[\w.-]{20,}",
    "gocspx-": r"GOCSPX-[\w-]{20,}",
    **{f"gh{letter}_": rf"gh{letter}_[A-Za-z0-9]{{20,}}" for letter in "pousr"},
    "github_pat_": r"github_pat_\w{20,}",
    "glpat-": r"glpat-[\w.-]{19,}\w",
    "sk-": r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*)",
    "k_live_": r"[sr]k_live_[A-Za-z0-9]{10,}",
    "k_test_": r"[sr]k_test_[A-Za-z0-9]{10,}",
    "whsec_": r"whsec_[A-Za-z0-9+/=]{16,}",
    "xox": r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    "xapp-": r"xapp-\d-[A-Za-z0-9-]{10,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "npm_": r"npm_[A-Za-z0-9]{30,}",
    "pypi-": r"pypi-[A-Za-z0-9]{12}[\w-]{30,}",
    "sg.": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "shp": r"shp(?:at|ss|ca|pa)_[a-f0-9]{32}",
    "_v1_": r"do[opr]_v1_[a-f0-9]{64}",
    "ntn_": r"ntn_[A-Za-z0-9]{30,}",
    "lin_api_": r"lin_api_[A-Za-z0-9]{30,}",
    "age-secret-key-": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "eyj": r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
}
_PASSWORD_NAMES = ("password", "passwd", "passphrase")
_KEY_NAMES = ("secret", "token", "apikey", "api_key", "api-key", "api key", "_key", "accountkey", "accesskey")
_VALUE = r"""(?:\\?"(?P<a>[^"\\\n]{4,500})|'(?P<b>[^'\n]{4,500})|`?(?P<c>[^\s"'`,;&\\]{4,}))"""
_ASSIGNED = (
    r"""(?:_?(?:key|base|value))?\\?["']?[ \t]{0,8}(?:=>|:=|[=:]|(?P<prose>\bis\b):?)[ \t]{0,8}""" + _VALUE
)
_PLACEHOLDER = r"(?i)[$<{%\[(*=/~]|your[-_ ]|x{4}|\.{3}|https?://|(none|null|true|false|string|required)\W*$"
_CODE = r"[A-Za-z_][\w.]*[(\[<].*|[A-Za-z_]+(\.[A-Za-z_]+)+\W*|[A-Z]+(_[A-Z0-9]+)+\W*"
_HASH_OR_UUID = r"[0-9a-f]{40}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def _value(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _is_literal(match: re.Match[str]) -> bool:
    return not re.match(_PLACEHOLDER, _value(match))


def _looks_random(value: str) -> bool:
    if re.fullmatch(r"[a-z]+\d{0,4}([-_:./]([a-z]+\d{0,4}|\d{1,4}))+\W*", value):  # words joined up
        return False
    mixed_case = len(value) >= 20 and len(re.findall("[a-z][A-Z]", value)) > len(value) // 7
    return mixed_case or bool(len(value) >= 8 and re.search(r"\d", value) and re.search("[A-Za-z]", value))


def _is_password(match: re.Match[str]) -> bool:
    value = _value(match)
    if not _is_literal(match) or (match["c"] and re.fullmatch(_CODE, value)):
        return False
    # "password: required" and "the password is hashed" are prose; PASSWORD=letmein is not.
    in_prose = match["prose"] or (match["c"] and match.string[match.start("c") - 1] != "=")
    if in_prose:
        return bool(re.search(r"\d|\w[!@#$%^*]", value) and re.search("[A-Za-z]", value)) and len(value) >= 6
    return not (match["c"] and re.search("(?i)passw", value) and not re.search(r"\d", value))


def _is_key(match: re.Match[str]) -> bool:
    value = _value(match)
    if not _is_literal(match) or " " in value or re.fullmatch(_CODE, value):
        return False
    name = match.string[max(match.start() - 12, 0) : match.start() + 4]
    if name.lower().endswith("_key") and not re.search(
        r"(?i)(api|access|private|secret|signing|master|encryption|auth|license)_key$", name
    ):
        return False  # cache_key, primary_key, idempotency_key
    if match["prose"] and re.fullmatch(_HASH_OR_UUID, value.rstrip(".")):
        return False
    exported = not match["prose"] and name[-4:].isupper() and len(value) >= 12 and not value.isdecimal()
    return exported or _looks_random(value)


class _Rule(NamedTuple):
    label: str
    cue: str  # in lower case; the pattern is tried only on text that holds it
    pattern: str  # the last group that matched is the secret, or else the whole match
    confirms: Callable[[re.Match[str]], bool] = _is_literal


_PRIVATE_KEY = _Rule(
    "private key",
    "private key",
    # A key that was pasted without its last line ends where the base64 does.
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){0,20000}+-----END [A-Z ]{0,50}-----|(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,}+)++)",
)
_RULES = (
    _Rule(
        "password in a URL",
        "://",
        r"://[^\s/:@]{0,200}:(?!\d{1,5}[/?#])([^\s\"'<>]{1,200}?)@(?![^\s/@]{0,200}@|[^\s.:@]{0,200}@)[\w\[]",
    ),
    _Rule("token in a URL", "://", r"https?://([\w-]{20,200})@"),
    _Rule("webhook", "hooks.slack.com", r"hooks\.slack\.com/services/([\w/]{20,})"),
    _Rule("webhook", "/api/webhooks/", r"/api/webhooks/\d+/([\w-]{30,})"),
    _Rule("token", "bearer ", r"(?i)bearer +([\w.~+/=-]{16,})", lambda match: _looks_random(_value(match))),
    _Rule("token", "authorization", r"(?i)authorization[\"']?: ?[\"']?(?:basic|token) +([\w+/=-]{12,})"),
    *(_Rule("password", name, f"(?i:{name}){_ASSIGNED}", _is_password) for name in _PASSWORD_NAMES),
    *(_Rule("key or token", name, f"(?i:{name}){_ASSIGNED}", _is_key) for name in _KEY_NAMES),
)


_KEY_RULES = tuple(
    _Rule("key or token", cue, rf"(?<![A-Za-z0-9]){form}") for cue, form in _PREFIXED_KEYS.items()
)
_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_-."
_ONLY_KEY_CHARACTERS = bytes(byte if byte in _KEY_CHARACTERS else 32 for byte in range(256))
_SHORTEST_KEY = 15


def _matches(rule: _Rule, text: str, lowered: str) -> Iterator[re.Match[str]]:
    pattern = re.compile(rule.pattern)
    if not rule.pattern.startswith(f"(?i:{rule.cue})") or len(text) != len(lowered):
        yield from pattern.finditer(text)
        return
    place = lowered.find(rule.cue)  # many times faster than a search that ignores case
    while place >= 0:
        if match := pattern.match(text, place):
            yield match
        place = lowered.find(rule.cue, match.end() if match else place + 1)


def redact(text: str, *, keep_lines: bool = False) -> tuple[str, list[str]]:
    """`text` with a marker in place of each secret, and what kinds of secret there were."""
    lowered = text.lower()
    words = lowered.encode(errors="replace").translate(_ONLY_KEY_CHARACTERS).split()
    long_words = b" ".join([word for word in words if len(word) >= _SHORTEST_KEY]).decode()
    cued = [rule for rule in _KEY_RULES if rule.cue in long_words] if long_words else []
    found: list[str] = []
    for rule in [_PRIVATE_KEY, *cued, *_RULES]:
        if rule.cue in lowered and (
            secrets := [m.span(m.lastindex or 0) for m in _matches(rule, text, lowered) if rule.confirms(m)]
        ):
            found.append(rule.label)
            starts, ends = zip(*secrets, strict=True)
            kept = zip((0, *ends), (*starts, len(text)), strict=True)
            markers = [MARKER + "\n" * (keep_lines and text.count("\n", *secret)) for secret in secrets]
            text = "".join(text[slice(*span)] + mark for span, mark in zip(kept, [*markers, ""], strict=True))
            lowered = text.lower()
    return text, list(dict.fromkeys(found))
