"""What a name says of its value: that it is a password, a key or a PIN, that it may be, or that it is not."""

from __future__ import annotations

import re
from functools import lru_cache

from memlib.base.secrets.values import KEY, PASSWORD

DOUBTFUL = "doubtful"  # a name that is given to much else, so that only a long random value counts
PIN = "PIN"
SHORTEST = {PASSWORD: 4, PIN: 4, KEY: 8, DOUBTFUL: 8}

# These are matched against a name's words, in lower case and joined by spaces.
_QUALIFIERS = (
    r"( (\d+|value|val|base|b 64|str|string|hex|raw|plain|text|prod|production|dev|staging|test|live|local|old|new"
    r"|confirm|confirmation|primary|secondary|v))+$"
)
_PASSWORD_NAME = (
    r"(pass ?(word|wd|wort|phrase|code)|pwd|\bpw|\bpsk|masterauth|(bind|root)pw"
    r"|(\b|require|store|key|ssh|db|admin|root)pass|secret( ?key)?)$"
)
_KEY_NAME = (
    r"(token|(api|access|private|signing|master|encryption|auth|licen[cs]e|account|app|application|client"
    r"|subscription|service|role|admin|shared|session|hmac|jwt|aes|deploy|consumer|webhook|write|functions) ?key)$"
)
_PIN_NAME = r"\bpin( ?code| number)?$"
_DOUBTFUL_NAME = (
    r"(\bkey|key data|api ?keys|tokens|secrets|auth|credentials?|\bcreds|\bpat|\bsalt|\bsession|sess(ion)?id"
    r"|connect sid)$"
)
_LEADING_NAME = (  # PASSWORD_ADMIN, but not PASSWORD_HASH
    r"(password|secret|token|api ?key) (?!(.* )?(id|ids|hash|digest|sha|url|uri|name|path|file|type|arn|address"
    r"|chars|pattern|regex|re|algorithm|hasher|prefix|header|endpoint|field)$)"
)
NO_SECRET_NAME = (
    r"\b((public|pub|publishable|cache|idempotency|page|next|continuation|cancel|dedupe?|lock|first|last) (key|token)"
    r"|(primary|foreign|sort|partition|host|row|object|(?<!azure )storage|translation|gpg|project|issue|second) key"
    r"|(first|second|next|last|render|compiler) pass)$"
)
_LABEL_NAME = (
    r"(^| )(forgot|reset|change|show|hide|enter|invalid|wrong|missing|incorrect|no|has|is|use|err|error) "
)


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)).lower()


@lru_cache(maxsize=5_000)
def kind_of(name: str) -> str | None:
    if name.endswith(".") or name in ("OLDPWD", "sessionId"):
        return None
    words = re.sub(_QUALIFIERS, "", words_of(name))
    if re.search(NO_SECRET_NAME, words):
        return None
    for kind, pattern in ((PASSWORD, _PASSWORD_NAME), (KEY, _KEY_NAME), (DOUBTFUL, _DOUBTFUL_NAME)):
        if re.search(pattern, words):
            return KEY if kind == PASSWORD and re.search(_LABEL_NAME, words) else kind
    if re.search(_PIN_NAME, words):
        return PIN
    return DOUBTFUL if re.match(_LEADING_NAME, words) else None
