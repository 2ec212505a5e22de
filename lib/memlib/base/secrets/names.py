"""Secrets that are known by the name they are given, in code, settings, flags and sentences.

The surer the name and the way it is joined to its value, the less the value must look like a secret.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from memlib.base.secrets.values import (
    KEY,
    PASSWORD,
    TECHNICAL,
    Find,
    is_hash_or_uuid,
    is_literal,
    looks_chosen,
    looks_random,
)

_CUES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "sess", "_pat", "psk", "salt", ".sid", "pin")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 60
_JUDGED_CHARACTERS = 120  # of a long value
_DOUBTFUL = "doubtful"  # a name that is given to much else, so that only a long random value counts
_PIN = "PIN"
_SHORTEST = {PASSWORD: 4, _PIN: 4, KEY: 8, _DOUBTFUL: 8}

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
_NO_SECRET_NAME = (
    r"\b((public|pub|publishable|cache|idempotency|page|next|continuation|cancel|dedupe?|lock|first|last) (key|token)"
    r"|(primary|foreign|sort|partition|host|row|object|(?<!azure )storage|translation|gpg|project|issue|second) key"
    r"|(first|second|next|last|render|compiler) pass)$"
)
_LABEL_NAME = (
    r"(^| )(forgot|reset|change|show|hide|enter|invalid|wrong|missing|incorrect|no|has|is|use|err|error) "
)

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
_CODE = (
    r"[&*!@:]?[A-Za-z_$][\w$]*((\??\.|::|->)[A-Za-z_$]\w*)*(!?[(\[{].*|(\??\.|::|->)[A-Za-z_]\w*\W*)"
    r"|_*[A-Z]+(_[A-Z0-9]+)+|[&*!@:][A-Za-z_]+"
)
_BEFORE_A_NOUN = (
    r"(?i)(\b(the|an?|and|or|but|that|with|without|via|use|using|if|when|to|of|for|no) |[\"'`(,])$"
)
_AFTER_A_FLAG = (
    r"(option|flag|argument|parameter|switch|require|need|take|set)s?|instead|when|with|from|only|must"
)
_SECRET_WORD = r"(?i)pass|pwd|secret|token|key|hash|cred"
_LINE_MARK = r"^(?: *\d+[\t→:]|[\w./-]+:\d+:|\+)"  # what a file viewer, grep or a diff puts before a line
_PASSWORD_IN_OTHER_TONGUES = r"(?i)passwor|contrase|senha|kennwort|wachtwoord|mot de passe|parola"
_OTHER_ASCII_NAMES = (*"passwort kennwort contrasena senha wachtwoord parola".split(), "mot de passe")
_OTHER_NAMES = (
    *_OTHER_ASCII_NAMES,
    *"contraseña hasło lösenord şifre jelszó пароль 密码 密碼 パスワード 비밀번호".split(),
    "password è",
)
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
        kind = _kind_of(text[start:end]) if end > done else None
        if kind and (found := _value_after(text, start, end, kind)):
            done = found.end
            yield found
    yield from _in_other_tongues(text, lowered)


def _in_other_tongues(text: str, lowered: str) -> Iterator[Find]:
    """Their sentences are not understood, so the value must be assigned or look like a password."""
    for name in filter(lowered.__contains__, _OTHER_ASCII_NAMES if text.isascii() else _OTHER_NAMES):
        for named in re.finditer(name, lowered):
            match = _compiled(_OTHER_TOLD).match(text, named.end())
            is_password = match and (match[1].isdecimal() or looks_chosen(match[1]))
            if not (match and is_password) or re.fullmatch(_CODE, match[1]):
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


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)).lower()


@lru_cache(maxsize=5_000)
def _kind_of(name: str) -> str | None:
    if name.endswith(".") or name in ("OLDPWD", "sessionId"):
        return None
    words = re.sub(_QUALIFIERS, "", _words(name))
    if re.search(_NO_SECRET_NAME, words):
        return None
    for kind, pattern in ((PASSWORD, _PASSWORD_NAME), (KEY, _KEY_NAME), (_DOUBTFUL, _DOUBTFUL_NAME)):
        if re.search(pattern, words):
            return KEY if kind == PASSWORD and re.search(_LABEL_NAME, words) else kind
    if re.search(_PIN_NAME, words):
        return _PIN
    return _DOUBTFUL if re.match(_LEADING_NAME, words) else None


@lru_cache(maxsize=1)
def _joints() -> list[tuple[str, re.Pattern[str]]]:
    return [(joint, re.compile(pattern)) for joint, pattern in _JOINTS.items()]


def _value_after(text: str, start: int, end: int, kind: str) -> Find | None:
    name = text[start:end]
    for joint, pattern in _joints():
        if not (joined := pattern.match(text, end)):
            continue
        match = _compiled(_VALUE).match(text, joined.end())
        if not match or len(match[0]) < _SHORTEST[kind]:
            continue
        lead = text[max(start - _LONGEST_NAME, 0) : start].rpartition("\n")[2]
        if name.lower() == "key" and re.search(
            r"(?i)\b(api|access|secret|licen[cs]e|private|signing) $", lead
        ):
            kind = KEY
        if (
            kind == _DOUBTFUL
            and not name.isupper()
            and not _compiled(_LONG_VALUE).match(match[match.lastindex or 0])
        ):
            continue
        lead = _compiled(_LINE_MARK).sub("", lead)
        place = match.start(match.lastindex or 0)
        is_bare = match.lastgroup == "bare"
        value = _trimmed(match["bare"], lead, name, joint) if is_bare else match[match.lastindex or 0]
        after = text[place + len(value) : place + len(value) + _LONGEST_NAME].partition("\n")[0].rstrip()
        mention = _Mention(lead, name, joint, joined[0], value[:_JUDGED_CHARACTERS], after, is_bare=is_bare)
        if len(value) >= 4 and is_literal(mention.value) and mention.holds_secret(kind):
            return Find(place, place + len(value), PASSWORD if re.search("(?i)pass|pw|pin", name) else KEY)
    return None


def _trimmed(value: str, lead: str, name: str, joint: str) -> str:
    """A value without quotes ends before the next parameter, and before the punctuation around it."""
    if joint == "element":
        return value
    value = re.split(r"&(?:amp;|&|[\w.-]+=)|[;,][\w.-]+[=:]", value)[0]
    if lead.endswith((";", "(", ",", ", ", "{")) or not name.isupper():
        value = re.split(r"[;,][A-Za-z_]*$|\)[;,.)]", value)[0]
    if lead.endswith("${"):
        value = value.partition("}")[0]
    return value.rstrip(".,;:)]}>*…")


def _is_made_up(value: str) -> bool:
    """A key that a person typed, such as `supersecret123`. Names have signs between their words, or end in one."""
    is_name = re.search(r"[-_.:/ ()\[\]{}\\]|(Key|Token|Secret|Password)s?\d?$", value)
    return len(value) >= _SHORTEST[KEY] and looks_chosen(value) and not is_name


class _Mention:
    """A telling name and what follows it. `lead` and `after` are the rest of their line."""

    def __init__(
        self, lead: str, name: str, joint: str, signs: str, value: str, after: str, *, is_bare: bool
    ) -> None:
        self.lead, self.name, self.joint, self.signs = lead, name, joint, signs
        self.value, self.after, self.is_bare = value, after, is_bare

    def holds_secret(self, kind: str) -> bool:
        if self.name in ("PASS", "PWD") and (
            self.signs != "=" or not looks_chosen(self.value) or "/" in self.value
        ):
            return False  # a test's result, or the working folder
        if kind == _PIN:  # a chip's pins have lower numbers, and a version has dots
            return (
                bool(re.fullmatch(r"\d{4,8}", self.value))
                and self.joint != "argument"
                and (self.joint != "space" or self.name in ("PIN", "--pin"))
            )
        if self.is_bare and self._is_code():
            return False
        if kind == _DOUBTFUL:
            return self._is_unmistakable()
        if self.joint in ("sentence", "space") and not self._is_flag_or_directive():
            return self._is_told(kind)
        if self.joint == "argument":
            return self._is_argument(kind)
        if looks_random(self.value) and (kind == PASSWORD or len(self.value) >= 10):
            return True
        return self._is_password() if kind == PASSWORD else self._is_plain_key()

    def _is_code(self) -> bool:
        value = self.value
        if re.fullmatch(_CODE, value + self.after[:1].strip(" .,;:)]}>*\"'`\\<&")):
            if (
                self._is_variable_of_shell()
                and looks_chosen(value)
                and not re.search(r"[_)\]]|^[a-z]+\.[a-z]", value)
            ):
                return self.after.startswith((")", "]"))
            is_dotted_password = re.fullmatch(r"[A-Za-z.]*\d[A-Za-z\d.]*", value) and not re.search(
                _SECRET_WORD + "|pw", value
            )
            if is_dotted_password and self.signs != " = " and not re.match(r"[,;()\[{}]| [{=]", self.after):
                return False
            return bool(re.search(r"[(\[]", value)) or not looks_random(max(value.split("."), key=len), 16)
        if (
            not re.fullmatch(r"[A-Za-z_]\w*", value)
            or looks_random(value, 16)
            or self._is_variable_of_shell()
        ):
            return False
        if (
            self.signs == "=" and re.search(r"(^| )\($", self.lead) and looks_chosen(value)
        ):  # an aside, not a call
            return False
        in_call = self.lead.count("(") > self.lead.count(")") or re.search(r"\b(self|this)\.\w+$", self.name)
        is_declared = re.search(r"\b(const|let|var|val|final|String|string|return) $", self.lead)
        ends_statement = re.fullmatch(
            r"[,;)}]+| [{}|=].*|, \w+[:=].*", self.after
        ) and not self.lead.endswith(";")
        return self.joint == "assigned" and bool(in_call or is_declared or ends_statement)

    def _is_variable_of_shell(self) -> bool:
        return self.signs in ("=", ":-") and self.name.isupper()

    def _is_flag_or_directive(self) -> bool:
        if self.joint != "space":
            return False
        if re.fullmatch(r"--?[A-Za-z][A-Za-z_.-]*", self.name):
            if self.is_bare and re.fullmatch(r"[A-Za-z_-]+", self.value) and not looks_random(self.value):
                # A plain word, unless this is a sentence about the flag, or its line in a help text.
                in_command = re.search(r"\w", self.lead) and not re.search(_BEFORE_A_NOUN, self.lead)
                is_word = self.value.isupper() or re.fullmatch(_AFTER_A_FLAG, self.value)
                return self.signs == " " and bool(in_command) and not is_word
            return self.signs == " "
        if self.lead.startswith("#define"):  # most are numbers and names
            return not self.is_bare and not re.search(_SECRET_WORD + "|psk", self.value)
        is_directive = (
            not self.lead
            and not self.after
            and self.name in ("requirepass", "masterauth", "bindpw", "rootpw")
        )
        return is_directive or bool(re.search(r"(\bENV|setenv|setx|\bset( -\w+)?) $", self.lead))

    def _is_unmistakable(self) -> bool:
        value, name = self.value, self.name
        if self._is_variable_of_shell() and re.match("PASSWORD_|SECRET_", name) and len(value) >= 8:
            return looks_chosen(value) and " " not in value
        if not looks_random(value, 16) or not re.fullmatch(r"[\w+/=%.:~-]+", value):
            return False
        if name.lower().endswith("session"):  # agents' sessions have ids too
            return (
                self.signs == "="
                and not is_hash_or_uuid(value)
                and not name.startswith("-")
                and len(value) >= 24
            )
        if name.lower().lstrip("-") == "key" and re.fullmatch(r"[A-Za-z0-9]{32,}", value):
            is_given = self.joint != "argument" and (self.joint != "space" or name.startswith("-"))
            return is_given and not re.search(_NO_SECRET_NAME, f"{_words(self.lead)} key")
        in_url = self.lead.endswith(("?", "&"))
        is_set = self.joint in ("assigned", "field") and (name.isupper() or name.lower() != "key")
        if in_url or (is_set and not re.search(r"(?i)key$", name)) or (is_set and name.isupper()):
            return name.isupper() or "-" not in value or not is_hash_or_uuid(value)
        is_mixed = all(re.search(letters, value) for letters in ("[a-z]", "[A-Z]", r"\d"))
        return (is_mixed and len(value) >= 20) or (is_set and not is_hash_or_uuid(value) and len(value) >= 24)

    def _is_told(self, kind: str) -> bool:
        """In a sentence, only the value itself can say that it is more than a word."""
        value = self.value
        if self.lead.startswith("#") and "define" in self.lead:
            return False
        is_password = kind == PASSWORD and not re.fullmatch("(?i)pass|pw", self.name)
        if re.search(r"[()\[\]{},]", value) and not is_password:
            return False
        if self.name.lower() == "pass" and self.signs not in (" is ", ": "):  # the verb
            return False
        if is_hash_or_uuid(value):
            is_owned = self.lead.lower().endswith(("my ", "api ", "license "))
            return is_owned or self.name.lower() not in ("token", "key", "secret")
        if not is_password:
            return looks_random(value, 12 if self.joint == "sentence" else 16) or (
                self.signs == " is " and (looks_chosen(value) if kind == PASSWORD else _is_made_up(value))
            )
        if self.joint == "sentence" and re.search(r"\b(is|was)\b", self.signs) and "ecret" not in self.name:
            ends_there = not self.after.strip(".!\"'`")
            if re.fullmatch(r"\d{4,}", value) and (ends_there or self.after.startswith(",")):
                return True
            if ends_there and self.is_bare and re.fullmatch(r"([a-z]{3,}-){3,}[a-z]{3,}", value):
                return True
            if not self.is_bare and self.after[:1] in "\"'" and not re.search(_SECRET_WORD, value):
                return len(value) >= 6 and not value.endswith("ed")
        return (looks_chosen(value) and not re.search(r"[/=()\[\] ]|\.[a-z]{2,4}$", value)) or looks_random(
            value, 16
        )

    def _is_argument(self, kind: str) -> bool:
        """`setenv("TOKEN", "…")` and `setPassword("…")`, but not a list of names."""
        if not re.match(r"""\\?["'] ?([);\]]|$)""", self.after) and not self.name.startswith("-"):
            return False
        if self.signs == "(" and not re.search(
            r"(?i)(^|\.|set_?|with_?)(password|secret|token|api_?key)$", self.name
        ):
            return False
        if kind == PASSWORD and re.search(r"(?i)(define|set\w*|put\w*)\([\"']$", self.lead):
            return self._is_password()
        if re.fullmatch(r"\w*password\d", self.value):  # the next field of a form
            return False
        return looks_random(self.value, 12) or (
            kind == PASSWORD and looks_chosen(self.value) and " " not in self.value
        )

    def _is_plain_key(self) -> bool:
        """One that is not random. Lexers have tokens too, and tests have keys such as `test-key-1`."""
        value = self.value
        if _is_made_up(value):
            return True
        if " " in value or len(value) < 10 or value.isdecimal():
            return False
        if re.search(r"(?i)test|fake|mock|dummy|example|invalid", value) or re.fullmatch(_CODE, value):
            return False
        return bool(re.search(r"\d{3}", value)) or (self._is_variable_of_shell() and self.is_bare)

    def _is_password(self) -> bool:
        value = self.value
        if re.fullmatch(r"_*[A-Z]+(_[A-Z0-9]+)+", value) or _words(value) == _words(self.name):
            return False
        if " " in value:  # a passphrase, or else a message
            if self._is_variable_of_shell() and looks_chosen(value):
                return True
            is_message = re.search(
                rf"{_SECRET_WORD}|[.:?!,+(]|\b(the|a|an|is|be|to|of|not|for|must)\b", value
            )
            return not is_message and value.isascii() and value.islower() and value == value.strip()
        if looks_chosen(value):
            return True
        if re.fullmatch("(?i)pass|pw|pwd", self.name) and self.signs != "=":  # a test passes too
            return False
        if self.is_bare and self.joint == "assigned":
            return self._is_setting()
        is_label = re.search(_PASSWORD_IN_OTHER_TONGUES, value) or not value.isascii() or value.endswith(":")
        names_one = re.search(_SECRET_WORD, value) and re.search(r"[-_./#]|[a-z][A-Z]", value)
        return not (is_label or (names_one and not self.name.isupper()))

    def _is_setting(self) -> bool:
        """A plain word without quotes is a value in a settings file, and a variable in code."""
        value = self.value
        if (
            self._is_variable_of_shell()
            or self.name.startswith("-")
            or self.lead.endswith((";", "&", "?", "="))
        ):
            return True
        if re.search(r"(?i:passw)|^\w+ed$|^[A-Z]\w*[a-z][A-Z]|^[a-z]+[A-Z_]", value) or re.fullmatch(
            TECHNICAL, value
        ):
            return False
        if self.signs == "=" and re.search(r"(\w+=\S+|\w) $|^$", self.lead):  # code has spaces around its `=`
            return True
        if self.after and not self.after.lstrip().startswith(("#", "\\n")):
            return False
        if self.signs.startswith(":"):
            return (
                not self.lead.strip(" \t-")
                and (self.name.isupper() or not value[0].isupper())
                and len(value) >= 6
            )
        return not self.lead and len(value) >= 6
