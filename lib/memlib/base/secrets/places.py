"""Secrets that are known by where they stand: in a URL, a header, a command's arguments or a statement."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memlib.base.secrets.values import KEY, PASSWORD, Find, is_literal, looks_chosen, looks_random

# In each pattern, the last group that matched is the secret.
_ARGUMENT = r"""(?:\\?"([^"\n]{3,200}?)\\?"|'([^'\n]{3,200})'|([^\s"'`;|&\\]{3,200}))"""
_QUOTED = r"""(?:\\?"([^"\n]{3,200}?)\\?"|'([^'\n]{3,200})')"""
_AFTER_USER = r"""(?:\\?"[^\s":%]{0,99}[:%]([^"\n]{3,200}?)\\?"|'[^\s':%]{0,99}[:%]([^'\n]{3,200})'|""" + (
    r"""[^\s"':%]{0,99}[:%]([^\s"'`;|&\\]{3,200}))"""
)
_SAME_COMMAND = r"""(?=[ \t])(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|\\\r?\n|[^\n|;&`"']){0,400}?[ \t]"""
_OPTIONS = r"(?: +-\w+)*"


class _Rule(NamedTuple):
    kind: str
    cue: str  # in lower case; the pattern is tried only on text that holds it
    pattern: str
    confirms: Callable[[str], bool] = is_literal
    gate: str = ""  # a second cue, which many rules share so that one look dismisses them all
    sign: str = ""  # as it is written; for a pattern that is slow, and whose cue is common


def _is_random(value: str) -> bool:
    return is_literal(value) and looks_random(value, 12)


def _is_chosen(value: str) -> bool:
    return is_literal(value) and looks_chosen(value)


def _is_credential(value: str) -> bool:
    is_encoded = len(value) >= 12 and (value.endswith("=") or len(re.findall("[a-z][A-Z]", value)) > 2)
    return _is_random(value) or (is_literal(value) and is_encoded)


def _is_more_than_a_name(value: str) -> bool:
    """For places that hold little but credentials."""
    is_name = re.fullmatch(r"[A-Za-z]{1,19}|[A-Za-z]+([-_.][A-Za-z]+)+", value)
    return is_literal(value) and not is_name


def _flag(cue: str, flag: str, *, program: str = "", value: str = _ARGUMENT) -> _Rule:
    """The password that follows one program's flag, which means something else to others."""
    pattern = rf"{program or cue}{_SAME_COMMAND}(?:{flag}){value}"
    return _Rule(PASSWORD, cue, pattern, gate=" -" + (flag[1].lower() if flag[1] in "pP" else ""))


_RULES = (
    _Rule(
        "password in a URL",
        "://",
        r"://[^\s/:@\"']{0,200}(?:@[\w.-]{1,99})?:(?!\d{1,5}[/?#])([^\s\"'<>]{1,200}?)"
        r"@(?![^\s/@]{0,200}@|[^\s.:@]{0,200}@)[\w\[]",
        gate="@",
    ),
    _Rule(
        "token in a URL",
        "://",
        r"https?://([\w-]{20,200})(?::(?:x-oauth-basic)?)?@",
        _is_more_than_a_name,
        "@",
    ),
    _Rule("password in a URL", "://", r"://[\w.-]{0,99}:([^\s/@]{6,99})…$", _is_chosen, sign="…"),
    _Rule("password in a URL", "@tcp(", r"\w:([^\s:\"'`]{3,200})@tcp\(", gate="@"),
    _Rule("password in a URL", "jdbc:oracle", r"jdbc:oracle:\w+:\w+/([^\s@]{3,200})@", gate="@"),
    _Rule("token in a URL", "sig=", r"[?&;]sig=([\w%+/=-]{16,})", _is_random, "="),
    _Rule("token in a URL", "appid=", r"[?&]appid=(\w{24,})", _is_random, "="),
    _Rule("token in a URL", "code=", r"[?&]code=([\w%/=-]{24,})", _is_random, "="),
    _Rule("token in a URL", "signature=", r"[Ss]ignature=([\w%+/=~-]{24,})", _is_random, "="),
    _Rule(
        "webhook",
        "hooks.slack.com",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
        gate="hook",
    ),
    _Rule("webhook", "/api/webhooks/", r"/api/webhooks/\d+/([\w-]{30,})", gate="hook"),
    _Rule("webhook", "webhook.office.com", r"webhook\.office\.com/webhookb2/([\w@/-]{30,})", gate="hook"),
    _Rule("token", "bearer ", r"(?i:bearer) +([\w.~+/=|%-]{11,}[\w=])", _is_random),
    _Rule("token", "basic ", r"Basic ([A-Za-z0-9+/]{14,}=*)(?![\w-])", _is_random),
    _Rule(
        "token",
        "authorization",
        r"""(?i:authorization)\\?["']?\]? ?[:=,]>? ?\\?["'`]?(?:[A-Za-z][\w-]{1,15} +)?([\w.~+/=:-]{7,}[\w=])""",
        _is_credential,
        gate="auth",
    ),
    _Rule(
        "token",
        "authorization",
        r"""(?i:authorization\\?["']?: ?\\?["']?(?:basic|token|bearer)) +([\w+/=-]{12,}+)(?!\.\w|\()""",
        _is_more_than_a_name,
        gate="auth",
    ),
    _Rule(PASSWORD, "mysql", rf"mysql\w*{_SAME_COMMAND}-p{_ARGUMENT}", gate=" -p"),
    _flag("mariadb", "-p", program=r"mariadb[\w-]*"),
    _Rule(PASSWORD, "sshpass", rf"sshpass{_OPTIONS} +-p ?{_ARGUMENT}", gate="pass"),
    _flag("curl", r"-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =]", value=_AFTER_USER),
    _Rule(KEY, "curl", rf"""curl{_SAME_COMMAND}-u ["']?([\w-]{{16,}}):["'\s]""", _is_random, " -"),
    _Rule(PASSWORD, "http", rf"\b(?:https?|xh){_SAME_COMMAND}-a {_AFTER_USER}", gate=" -", sign="-a "),
    _Rule(PASSWORD, "--auth", rf"--auth[ =]{_AFTER_USER}", gate="auth"),
    _Rule(PASSWORD, "creds", rf"--[\w-]{{0,9}}creds[ =]{_AFTER_USER}", gate="cred"),
    _flag("smbclient", "-U ?", value=_AFTER_USER),
    _flag("lftp", r"-u [\w.@-]+,"),
    _Rule(PASSWORD, " login ", rf"(?<=\w) login{_SAME_COMMAND}-p[ =]{_ARGUMENT}", gate=" -p"),
    _flag("twine upload", "-p "),
    _Rule(PASSWORD, " /p:", rf"rdp{_SAME_COMMAND}/p:{_ARGUMENT}", gate="rdp"),
    _Rule(PASSWORD, "redis", rf"redis[^\n]{{0,99}} AUTH (?:\w+ )?{_ARGUMENT}", _is_chosen, "auth"),
    _Rule(KEY, "--with-token", rf"echo {_ARGUMENT} *\|[^\n|]{{0,99}}--with-token", _is_random, "|"),
    _Rule(KEY, "secret ", rf"secret (?:put|set|create) \S+ <<< ?{_ARGUMENT}", gate="<<<"),
    _Rule(PASSWORD, "t password for ", rf"(?i:set password for) \S+ = (?:PASSWORD\()?{_QUOTED}", gate="pass"),
    _Rule(PASSWORD, "mysqli", rf"mysqli(?:_connect)?\((?:[^,\n]{{1,99}}, ?){{2}}{_QUOTED}", gate="mysql"),
    _Rule(PASSWORD, "new pdo(", rf"PDO\((?:[^,\n]{{1,200}}, ?){{2}}{_QUOTED}"),
    _Rule(
        PASSWORD,
        "s the password",
        r"""(?<![^\s"'`])([^\s"'`]{6,99})["'`]? (?:is|as) the password(?:[.,;!]| for |$)""",
        _is_chosen,
        "pass",
    ),
    _flag("redis-cli", "-a "),
    _flag("valkey-cli", "-a "),
    _flag("mongo", "-p ?(?![\\d:]+\\s)", program=r"mongo(?:sh|dump|restore|export|import)?"),
    _flag("sqlcmd", "-P ?"),
    _flag("bcp ", "-P ?", program="bcp"),
    _flag("cqlsh", "-p "),
    _flag("cypher-shell", "-p "),
    _flag("ldap", "-w ?", program=r"ldap(?:search|add|modify|delete|passwd|whoami)"),
    _flag("mosquitto_", "-P ", program=r"mosquitto_[ps]ub"),
    _flag("ipmitool", "-P "),
    _flag("snmp", "-[AX] ", program=r"snmp(?:bulk)?(?:walk|get|set)"),
    _flag("zip ", "-P ", program="zip"),
    _flag("7z", "-p", program="7z[az]?"),
    _flag("rar ", "-h?p", program=r"\b(?:un)?rar"),
    _flag("openssl", "-[kK] "),
    _flag("ssh-keygen", "-[NP] "),
    _flag("security ", "-[wp] ", program=r"security (?:add-\w+-password|\w+-keychain)"),
    _Rule(PASSWORD, " pass:", rf"""-pass(?:in|out|word)? pass:{_ARGUMENT}""", gate="pass"),
    _Rule(
        PASSWORD,
        "htpasswd",
        rf"htpasswd{_OPTIONS} +-\w*b\w*(?: +[^\s|;&>]+){{1,4}} +{_ARGUMENT}",
        gate="pass",
    ),
    _Rule(PASSWORD, "sqlplus", rf"sqlplus{_OPTIONS} +\w+/(\S{{3,200}}(?=@\w)|[^\s@]{{3,200}})"),
    _Rule(PASSWORD, "rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password) \S+ {_ARGUMENT}"),
    _Rule(PASSWORD, "net use", rf"net use(?:r \S+| [^\n]{{0,99}}/user:\S+) (?!/){_ARGUMENT}", _is_chosen),
    _Rule(PASSWORD, "chpasswd", r"""\w:([^\s"']{3,200})["']? *\| *(?:sudo )?chpasswd""", gate="pass"),
    _Rule(PASSWORD, "| sudo -s", rf"echo{_OPTIONS} {_ARGUMENT} *\| sudo -S", gate="|"),
    _Rule(
        PASSWORD,
        "stdin",
        rf"(?:echo|printf){_OPTIONS} {_ARGUMENT} *\|[^\n|]{{0,200}}(?:password-|passwd --)stdin",
        gate="pass",
    ),
    _Rule(PASSWORD, "securestring", rf"(?i:ConvertTo-SecureString(?: +-String)?) +{_QUOTED}"),
    _Rule(KEY, "secret set", rf"secret set{_SAME_COMMAND}(?:-b|--body|--value)[ =]{_ARGUMENT}", gate=" -"),
    _Rule(KEY, "vault login", rf"vault login {_ARGUMENT}", _is_random, gate="login"),
    _Rule(
        PASSWORD,
        "identified",
        rf"(?:IDENTIFIED (?:WITH \w+ )?BY|['\"`] identified (?:with \w+ )?by) {_QUOTED}",
    ),
    _Rule(PASSWORD, "identified by", r"IDENTIFIED BY (\w[\w#$!]{5,})", _is_chosen, "identified"),
    _Rule(PASSWORD, "password '", rf"(?i:(?:user|role) \S+ (?:\w+ ){{0,4}}password) {_QUOTED}", gate="pass"),
    _Rule(PASSWORD, "machine ", r"machine \S+\s+login \S+\s+password (\S{3,200})", gate="login"),
    _Rule(PASSWORD, ":5432:", r"(?m)^[\w.*-]+:5432:[\w*-]+:[\w*-]+:(\S{3,200})\r?$"),
    *(
        _Rule(PASSWORD, cue, rf"""{call}\(\s*["'][^"'\n]{{1,99}}["'],\s*{_QUOTED}\s*\)""", gate=gate)
        for gate, cue, call in (
            ("auth", "auth=(", "auth="),
            ("auth", "auth = (", "auth = "),
            ("auth", "auth(", r"(?i:(?:basic|digest)_?auth)"),
            ("login", "login(", "login"),
            ("cred", "credential(", "Credential"),
            ("cred", "credentials(", "Credentials"),
        )
    ),
    _Rule(PASSWORD, "getconnection(", rf"""getConnection\([^,\n]{{1,200}},\s*"\w+",\s*{_QUOTED}"""),
    *(
        _Rule(
            PASSWORD,
            cue,
            rf"(?i:{words})(?: (?:with|as|is|are)|:) `?[\w.@-]{{2,60}}`?(?: / |[/:])`?([^\s`/]{{5,99}}[^\s`.,])",
            _is_chosen,
        )
        for cue, words in (
            ("login", "login"),
            ("log in ", "log in"),
            ("sign in ", "sign in"),
            ("cred", "cred(?:ential)?s"),
        )
    ),
)
_BY_GATE: dict[str, list[_Rule]] = {}
for _rule in _RULES:
    _BY_GATE.setdefault(_rule.gate or _rule.cue, []).append(_rule)
_COOKIES = (
    r"""(?:(?i:cookie)\\?["']?\]? ?[:=,] ?|--cookie[ =]|curl [^\n]{0,400}?-b )\\?["']?([^\n]{8,8000})"""
)
_COOKIE = r"""(?:^|; ?)([\w.-]+)=([^\s;"'\\`]{8,})"""


def find(text: str, lowered: str) -> Iterator[Find]:
    for gate in filter(lowered.__contains__, _BY_GATE):
        for kind, cue, pattern, confirms, _, sign in _BY_GATE[gate]:
            if sign not in text or (cue != gate and cue not in lowered):
                continue
            for match in re.finditer(pattern, text):
                if confirms(match[match.lastindex or 0]):
                    yield Find(*match.span(match.lastindex or 0), kind)
    if "=" in text and ("cookie" in lowered or (" -b " in text and "curl " in text)):
        for header in re.finditer(_COOKIES, text):
            for cookie in re.finditer(_COOKIE, header[1]):
                if cookie[1].lower() not in ("domain", "path", "expires") and _is_random(cookie[2]):
                    yield Find(header.start(1) + cookie.start(2), header.start(1) + cookie.end(2), "cookie")
