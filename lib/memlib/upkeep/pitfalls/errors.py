"""Why a call failed, going by its output: through how it was put, or through the work itself."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memlib.upkeep.pitfalls.forms import has_word, is_flag, shape
from memlib.upkeep.pitfalls.programs import VIEWERS, shows_text
from memlib.upkeep.pitfalls.steps import Step

# The error names the word that is at fault.
TOOL, SUBCOMMAND, SCRIPT, FLAG = "tool", "subcommand", "script", "flag"
# It names none.
QUOTING, FOLDER, MANAGER, SERVICE = "quoting", "folder", "manager", "service"
ENVIRONMENT, PERMISSION, OTHER = "environment", "permission", "other"
# No pitfalls. With FINDINGS, the command itself did its job.
FINDINGS, MISHAP = "findings", "mishap"
NAMING = (TOOL, SUBCOMMAND, SCRIPT, FLAG)
OF_THE_MACHINE = (TOOL, SUBCOMMAND, FLAG, QUOTING)

MAX_LINES = 8  # that speak of trouble, from each end of an output
LINE_CHARACTERS = 300
OPENING_CHARACTERS = 200
END_CHARACTERS = 300  # where the error is looked for when the call reports success

_WRONG = r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|no such|bad)"
_MANIFEST = (
    r"(?:package\.json|cargo\.toml|go\.mod|pyproject\.toml|setup\.py|makefile|gemfile|pom\.xml|justfile|taskfile"
    r"|composer\.json|mix\.exs|tsconfig\.json|manifest|main module|config(?:uration)? files?|project)"
)
_PHRASES = {
    TOOL: r"command not found: (\S+)|(?<!\S)(\S+): (?:command )?not found$|'(\S+)' is not recognized as"
    r"|^fish: unknown command:? (\S+)|sh: (?:line \d+: )?(\S+): no such file"
    r"|^(?:\(eval\)|zsh)\S* no such file or directory: (\S+)",
    FLAG: rf"{_WRONG} (?:\w+ )?(?:flag|option|argument|switch|predicate|parameter)|flag provided but not defined"
    r"|(?:argument|option|flag) \S+ (?:which )?(?:wasn't expected|is unknown|(?:is |does )?not (?:exist|recog|supp))"
    r"|-\S+ (?:unknown primary|option does not exist|(?:is |has been |was )(?:no longer|removed))",
    SCRIPT: r"missing script|script not found|no rule to make target|no (?:such )?(?:task|script|recipe)\b"
    r"|(?:task|script|command|recipe) [\"'`]\S+ (?:not found|does not exist|is not defined)"
    r"|does not contain recipe|know how to build task|(?:unknown|find a) (?:task|script|target)",
    SUBCOMMAND: rf"{_WRONG} (?:sub-?)?(?:command|choice|argument|action|verb)"
    r"|(?<!\S)\S+ is not an? (?:\S+ ){1,2}(?:sub)?command",
    MISHAP: r"could not resolve|name resolution|\benotfound|eai_again|timed? ?out\b(?!:| \d)|etimedout|econnreset"
    r"|connection reset|unreachable|handshake|rate limit|too many requests|bad gateway|service unavailable"
    r"|(?:http\S*|status|error:?|code) e?(?:5\d\d|40[13]|429)\b|unauthori[sz]ed|forbidden|authentication failed"
    r"|publickey|\[(?:remote )?rejected\]|(?:blocked|denied|rejected) by|permission to use|interrupted|^conflict"
    r"|merge conflict|could not apply|would be overwritten|index\.lock|no space left|out of memory"
    r"|\.(?:com|org|net|io|dev)\b.*(?:refused|connect to server)|nothing to commit",
    SERVICE: r"connection refused|econnrefused|(?:can ?not|can't|could not|couldn't|(?:failed|unable) to)"
    r" (?:connect|reach)"
    r"|is the (?:\w+ )?(?:server|daemon) running|(?:is not|isn't) running|connection to server .*failed",
    MANAGER: r"configured to use|unsupported ?(?:url type|protocol)|externally.managed.environment|only-allow"
    r"|\buse \W?(?:npm|pnpm|yarn|bun|uv|poetry)\b",
    ENVIRONMENT: r"no module named|cannot find (?:module|package)|(?:variable|env)\b.*(?:not set|required|missing)"
    r"|\b(?:is not|must be) set\b|unsupported engine|requires (?:python|node|go|ruby|java)|(?:command |: )not found$"
    r"|command not found|not configured",
    QUOTING: r"no matches found|no matches for wildcard|bad pattern|event not found|(?:syntax|parse) error near"
    r"|bad substitution|paths must precede|unknown file attribute",
    FOLDER: rf"(?:could not|couldn't|cannot|can't|unable to) (?:find|read|locate) .*{_MANIFEST}"
    rf"|(?:no|not contain) {_MANIFEST}"
    rf"|{_MANIFEST}\W* (?:file )?(?:was )?not found|not a git repository|can't open file|enoent",
    PERMISSION: r"permission denied|eacces|must be (?:run as )?root|are you root|superuser",
}
_PATTERNS = {cause: re.compile(phrase) for cause, phrase in _PHRASES.items()}
# A test may fail for want of a service or a module. Whatever else its output says is about the code.
_EVEN_IN_TESTS = (MISHAP, SERVICE, ENVIRONMENT)
_FINDINGS = re.compile(
    r"\d (?:tests? |examples?, \d+ )?(?:failed|failing|failures?|fail|problems?|issues?|offenses?|warnings?)\b"
    r"|--- fail|\nfail(?:ed)?\b(?!.*setup failed| to)|\(fail\)|assertion|\nnot ok|found \d+ (?:error|warning)"
    r"|\.\w{1,4}(?::\d+:\d+|:\d+: (?:error|warning)|\(\d+,\d+\))|would (?:be )?reformat|style issues|error\[e\d"
    r"|\btests? failed|failures: [1-9]|syntaxerror|panic:|[✗✖✕×●] "
)
_CUES = (
    "not ", "no ", "n't", "unknown", "unrecogni", "unexpected", "unsupported", "unable", "invalid", "illegal", "err",
    "fatal", "fail", "refused", "denied", "missing", "bad ", "must", "require", "usage", "conflict", "time",
    "reject", "block", "use ", "expected", "accepts", "undefined",
)  # fmt: skip
_CUE = re.compile("|".join(_CUES))
# A call that reports success is looked at only if it has one of these.
_HIDDEN_CUES = (
    "not found", "no such", "unknown ", "unrecogni", "unexpected ", "invalid ", "illegal ", "error:", "err!", "npm err",
    "fatal:", "refused", "no match", "missing script", "no rule", "not a ", "not defined", "could not", "cannot ",
    "denied",
)  # fmt: skip
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_STATUS = re.compile(
    r"(?i)(?:error: )?(?:exit code|process exited|wall time|chunk id|command:|output:$|\w+: \(none\))"
)
_COMPLAINT = re.compile(r"([\w.-]+): .*(?:not found|invalid|illegal|unknown|error|cannot)|(error|fatal)\b")
_TOKEN = re.compile(r"[\w./:@+-]*[\w/]")
_PASSED = re.compile(r"\d passed|\d pass\b|\nok\b")


class Error(NamedTuple):
    cause: str
    line: str = ""
    start: int = 0  # of the phrase that gave the cause
    culprit: str = ""  # the word of the command that it names
    step: int = -1  # which of the call's has that word


@lru_cache(maxsize=4_096)
def _phrases_in(line: str) -> dict[str, re.Match[str]]:
    return {cause: found for cause, pattern in _PATTERNS.items() if (found := pattern.search(line.lower()))}


def ends_of(output: str) -> str:
    long = len(output) > 2 * END_CHARACTERS
    return f"{output[:END_CHARACTERS]}\n{output[-END_CHARACTERS:]}" if long else output


def diagnose(output: str, steps: Sequence[Step], *, failed: bool) -> Error | None:
    """A pipeline or a host may hide the status, so an error is also looked for when the call has not `failed`."""
    output = _COLOUR.sub("", output if failed else ends_of(output))
    said = [line.strip()[:LINE_CHARACTERS] for line in output.splitlines()]
    said = [line for line in said if line and not _STATUS.match(line)]
    lines = [line for line in said if _CUE.search(line.lower())]
    lines = list(dict.fromkeys(lines[:MAX_LINES] + lines[-MAX_LINES:]))
    for line in lines:
        if named := _naming(line, steps):
            return named
    lowered = "\n" + output.lower()
    if not failed and (not lines or _PASSED.search(lowered) or any(map(_prints_others_text, steps))):
        return _of_quoting(lines)
    has_findings = bool(_FINDINGS.search(lowered))
    for cause in _PHRASES:
        if cause in NAMING or (has_findings and cause not in _EVEN_IN_TESTS):
            continue
        for line in lines:
            if found := _phrases_in(line).get(cause):
                return Error(cause, line, found.start())
    if has_findings:
        return Error(FINDINGS)
    if failed:
        return Error(OTHER, _likeliest(lines or said)) if said else None
    programs = {"error", "fatal", *(step.program for step in steps)}
    complaints = (
        line for line in lines if (found := _COMPLAINT.match(line.lower())) and {*found.groups()} & programs
    )
    return next((Error(OTHER, line) for line in complaints), None)


def _prints_others_text(step: Step) -> bool:
    return step.before != "|" and step.program != "echo" and shows_text(step)


def _of_quoting(lines: list[str]) -> Error | None:
    """The shell speaks before the program starts."""
    found = _phrases_in(lines[0]).get(QUOTING) if lines else None
    return Error(QUOTING, lines[0], found.start()) if found else None


def _likeliest(lines: list[str]) -> str:
    """A traceback ends with its cause, and most other errors start with it."""
    return lines[-1] if lines[0].startswith("Traceback") else lines[0]


def _naming(line: str, steps: Sequence[Step]) -> Error | None:
    phrases = _phrases_in(line)
    for cause in NAMING:
        if not (found := phrases.get(cause)):
            continue
        start, end = found.span(found.lastindex) if found.lastindex else (found.start(), len(line))
        # The program that speaks comes first: in `grep -n x | cat -n`, both have the flag.
        order = sorted(range(len(steps)), key=lambda at: f"{steps[at].program}:" not in line)
        for token in _TOKEN.findall(line[start:end]):
            for at in order:
                if culprit := _culprit(cause, token, steps[at]):
                    return Error(cause, line, found.start(), culprit, at)
    return None


def _culprit(cause: str, token: str, step: Step) -> str:
    if cause == TOOL:
        return token if token == step.program else ""
    if cause != FLAG:
        is_operand = token in step.words[1:] and not is_flag(token) and step.program not in VIEWERS
        return token if is_operand else ""
    name = token.lstrip("-")
    whole = [shape(word) for word in step.words[1:] if is_flag(word) and shape(word).lstrip("-") == name]
    if whole:
        return whole[0]
    return f"-{name}" if len(name) == 1 and has_word(step, f"-{name}") else ""


def may_hold_error(command: str, output: str) -> bool:
    """A first, quick look. A lone command that is turned away says so at once."""
    is_chain = "|" in command or ";" in command or "&" in command or "\n" in command
    ends = (ends_of(output) if is_chain else output[:OPENING_CHARACTERS]).lower()
    return any(map(ends.__contains__, _HIDDEN_CUES))
