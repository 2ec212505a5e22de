"""Judging whether what follows a telling name is a secret, or code or prose about one.

The surer the name and the way it is joined to its value, the less the value must look like a secret.
"""

from __future__ import annotations

import re

from memlib.base.secrets.name_kinds import DOUBTFUL, NO_SECRET_NAME, PIN, SHORTEST, words_of
from memlib.base.secrets.values import KEY, PASSWORD, TECHNICAL, is_hash_or_uuid, looks_chosen, looks_random

CODE = (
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
_PASSWORD_IN_OTHER_TONGUES = r"(?i)passwor|contrase|senha|kennwort|wachtwoord|mot de passe|parola"


def _is_made_up(value: str) -> bool:
    """A key that a person typed, such as `supersecret123`. Names have signs between their words, or end in one."""
    is_name = re.search(r"[-_.:/ ()\[\]{}\\]|(Key|Token|Secret|Password)s?\d?$", value)
    return len(value) >= SHORTEST[KEY] and looks_chosen(value) and not is_name


class Mention:
    """A telling name and what follows it. `lead` and `after` are the rest of their line."""

    def __init__(
        self, lead: str, name: str, joint: str, signs: str, value: str, after: str, *, is_bare: bool
    ) -> None:
        self.lead, self.name, self.joint, self.signs = lead, name, joint, signs
        self.value, self.after, self.is_bare = value, after, is_bare

    def is_running_text(self) -> bool:
        """As in "password reset". Most mentions are, and this is quick to tell."""
        is_word = self.is_bare and self.value.isalpha() and len(self.value) < 16
        return is_word and self.joint in ("sentence", "space") and not self._is_flag_or_directive()

    def holds_secret(self, kind: str) -> bool:
        if self.name in ("PASS", "PWD") and (
            self.signs != "=" or not looks_chosen(self.value) or "/" in self.value
        ):
            return False  # a test's result, or the working folder
        if kind == PIN:  # a chip's pins have lower numbers, and a version has dots
            return (
                bool(re.fullmatch(r"\d{4,8}", self.value))
                and self.joint != "argument"
                and (self.joint != "space" or self.name in ("PIN", "--pin"))
            )
        if self.is_bare and self._is_code():
            return False
        if kind == DOUBTFUL:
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
        if re.fullmatch(CODE, value + self.after[:1].strip(" .,;:)]}>*\"'`\\<&")):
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
            return is_given and not re.search(NO_SECRET_NAME, f"{words_of(self.lead)} key")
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
        if re.search(r"(?i)test|fake|mock|dummy|example|invalid", value) or re.fullmatch(CODE, value):
            return False
        return bool(re.search(r"\d{3}", value)) or (self._is_variable_of_shell() and self.is_bare)

    def _is_password(self) -> bool:
        value = self.value
        if re.fullmatch(r"_*[A-Z]+(_[A-Z0-9]+)+", value) or words_of(value) == words_of(self.name):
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
