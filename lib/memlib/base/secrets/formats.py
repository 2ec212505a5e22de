"""Secrets that are known by their form alone: private keys, and the keys of well-known services."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import filterfalse

from memlib.base.secrets.values import KEY, Find, looks_random

# A key's cue, in lower case, and its form.
_FORMS = {
    "akia": r"AKIA[A-Z0-9]{16}",
    "asia": r"ASIA[A-Z0-9]{16}",
    "absk": r"ABSK[A-Za-z0-9+/]{60,}=*",
    "ltai": r"LTAI[A-Za-z0-9]{12,22}\b",
    "aiza": r"AIza[\w-]{30,}",
    "ya29.": r"ya29\.[\w.-]{20,}",
    "gocspx-": r"GOCSPX-[\w-]{20,}",
    "apa91b": r"APA91b[\w-]{100,}",
    **{f"gh{letter}_": rf"gh{letter}_[A-Za-z0-9]{{20,}}" for letter in "pousr"},
    "github_pat_": r"github_pat_\w{20,}",
    "glpat-": r"glpat-[\w.-]{19,}\w",
    "sk-": r"sk-(?:(?:ant|proj|or|svcacct|admin|lf)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*)",
    "k_live_": r"[sr]k_live_[A-Za-z0-9]{10,}",
    "k_test_": r"[sr]k_test_[A-Za-z0-9]{10,}",
    "whsec_": r"whsec_[A-Za-z0-9+/=]{16,}",
    "xox": r"xox[a-z](?:\.xox[a-z])?-[A-Za-z0-9%-]{10,}",
    "xapp-": r"xapp-\d-[A-Za-z0-9-]{10,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "npm_": r"npm_[A-Za-z0-9]{30,}",
    "pypi-": r"pypi-[A-Za-z0-9]{12}[\w-]{30,}",
    "shp": r"shp(?:at|ss|ca|pa)_[a-f0-9]{32}",
    "ntn_": r"ntn_[A-Za-z0-9]{30,}",
    "lin_api_": r"lin_api_[A-Za-z0-9]{30,}",
    "sg.": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "_v1_": r"do[opr]_v1_[a-f0-9]{64}",
    "age-secret-key-": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "eyj": r"(?:[sp]k\.)?eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]{8,})+|sk\.eyJ[\w.-]{30,}",
    "dapi": r"dapi[a-f0-9]{32}(?:-\d)?",
    "key-": r"key-[a-f0-9]{32}\b",
    "-us": r"[a-f0-9]{32}-us\d{1,2}\b",
    "atlasv1.": r"\w{14}\.atlasv1\.[\w=-]{40,}",
    "atatt": r"ATATT[\w=-]{40,}",
    "atbb": r"ATBB[\w=-]{28,}",
    "akcp": r"AKCp[A-Za-z0-9]{60,}",
    "eaa": r"EAA[A-Z][A-Za-z0-9]{56,400}(?![\w+/=])(?<!AA)",
    "oy2": r"oy2[a-z0-9]{43}\b",
    "secret_": r"secret_[A-Za-z0-9]{43}\b",
}
# Keys that are one of these and then 20 random characters or more.
_PREFIXES = """hf_ npm_ pypi- rubygems_ dckr_pat_ dckr_oat_ shpat_ shpss_ shpca_ shppa_ ntn_ lin_api_ lin_oauth_
    gldt- glrt- glptt- glcbt- gloas- glsa_ glc_ gsk_ xai- pplx- r8_ nvapi- tvly- pcsk_ csk- fw_ lsv2_ sk_ sbp_
    sb_secret_ hvs. hvb. dp.pt. dp.st. dp.sa. ops_eyJ pul- pscale_tkn_ pscale_pw_ napi_ nfp_ vcp_ rnd_ fo1_ fm2_
    HRKU- tskey- sntrys_ sntryu_ NRAK- NRII- PMAK- sq0atp- sq0csp- sqp_ squ_ sqa_ figd_ xkeysib- xsmtpsib- re_
    CCIPAT_ bkua_ pat-na1- pat-eu1- phx_ sl. CFPAT- dt0c01. AVNS_ tfp_ wandb_v1_ cfut_""".split()
_CUED = [
    *_FORMS.items(),
    *((prefix.lower(), rf"{re.escape(prefix)}(?P<random>[\w+=.-]{{19,}}[\w=])") for prefix in _PREFIXES),
]
# These have no cue of their own, so the length of their longest word stands in for one.
_UNCUED = (
    (":aa", r"(?:(?<=bot)|(?<![A-Za-z0-9]))\d{8,10}:AA[\w-]{32,34}(?![\w-])"),  # Telegram
    ("q~", r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}"),  # Microsoft Entra
    ("1//0", r"\b1//0[\w-]{40,}"),  # Google's refresh tokens
    ("SK", r"\bSK[0-9a-f]{32}\b"),  # Twilio
    (".", r"\b[MNO][\w-]{23,25}\.[\w-]{6}\.(?P<random>[\w-]{27,38})(?![\w-])"),  # Discord
    ("pat", r"\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}\b"),  # Airtable
    ("LS0tLS1CRUdJTi", r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NI)[A-Za-z0-9+/=]+"),
)
_SHORTEST_UNCUED = 30
_PRIVATE_KEY = (
    # A key that was pasted without its last line ends where the base64 does.
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?=(?:(?!-----)[\s\S]){0,300}?[A-Za-z0-9+/]{16})(?:(?!-----)[\s\S]){0,20000}+-----END [A-Z ]{0,50}-----"
    r"|(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,}+)++)"
)
_PUTTY_KEY = r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}+\s*?\n?)++)"
_CUT_KEY = (  # as a title or a listing leaves it
    r"\b(?:gh[pousr]_|github_pat_|glpat-|sk-(?:ant-\w+-|proj-)?|[sr]k_live_|xox[a-z]-|AKIA|AIza|hf_|npm_)"
    r"(?P<random>[\w-]{8,40})(?=…|\.\.\.)"
)
_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_-.~"
_AS_STARS = bytes(ord("*" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_SHORTEST_KEY = b"*" * 15
_NAME_OR_ID = rb"[_.-]*+(?:(?:[a-z]{1,11}+\d{0,2}+|\d{1,8}+)(?:[_.-]++|$))++|[0-9a-f.-]++"


def find(text: str, lowered: str) -> Iterator[Find]:
    if "PRIVATE KEY" in text:
        yield from (Find(*match.span(), "private key") for match in re.finditer(_PRIVATE_KEY, text))
    if "Private-Lines" in text:
        yield from (Find(*match.span(1), "private key") for match in re.finditer(_PUTTY_KEY, text))
    if text.endswith(("…", "...")):
        cut = re.finditer(_CUT_KEY, text)
        yield from (Find(*match.span(), KEY) for match in cut if looks_random(match["random"]))
    long_words = _possible_keys(lowered)
    if not long_words:
        return
    joined = b" ".join(long_words).decode()
    # A key may follow an escaped line end, as in JSON.
    forms = [
        rf"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:{form})"
        for cue, form in _CUED
        if cue in joined and _starts_a_word(cue, joined)
    ]
    if any(len(word) >= _SHORTEST_UNCUED and _has_mixed_digits(word) for word in long_words):
        forms += [form for cue, form in _UNCUED if cue in text or cue in lowered]
    for form in forms:
        for match in re.finditer(form, text):
            if not match.lastgroup or _is_random_tail(match["random"]):
                yield Find(*match.span(), KEY)


def _possible_keys(lowered: str) -> list[bytes]:
    """The long words, but for names such as `self.read_all_lines`, dates and hashes, which most are."""
    encoded = lowered.encode(errors="replace")
    stars = encoded.translate(_AS_STARS) + b" "
    words = set()
    start = stars.find(_SHORTEST_KEY)
    while start >= 0:
        end = stars.find(b" ", start)
        words.add(encoded[start:end])
        start = stars.find(_SHORTEST_KEY, end)
    return list(filterfalse(re.compile(_NAME_OR_ID).fullmatch, words)) if words else []


def _starts_a_word(cue: str, words: str) -> bool:
    """Short prefixes such as `re_` are part of many names."""
    return cue in _FORMS or words.startswith(cue) or f" {cue}" in words or f"n{cue}" in words


def _has_mixed_digits(word: bytes) -> bool:
    return word.translate(None, b"0123456789") != word


def _is_random_tail(tail: str) -> bool:
    return looks_random(tail) and any(looks_random(part, 12) for part in re.split("[_.]", tail))
