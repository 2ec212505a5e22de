"""The commands that a shell script would run. Nothing is run or expanded to find them."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from memlib.base.record import Record
from memlib.gate.shell.words import unescaped, unquoted
from memlib.gate.shell.wrappers import run_on_the_side, unwrap

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 100
MAX_CPU_SECONDS = 1.0

_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_WRITING_OPERATORS = (">", ">>", ">|", "&>", "&>>", ">&")
_SUBSTITUTION = r"(?s)\\.|`((?:\\.|[^`\\])*)`?|\$\((?!\()([^)]*)"


class Command(Record):
    program: str  # its basename; empty for a bare assignment or redirection
    arguments: tuple[str, ...] = ()  # unquoted; `$HOME` and the like stay as written
    variables: tuple[str, ...] = ()  # NAME=value before it
    writes_to: tuple[str, ...] = ()  # redirection targets
    input: str = ""  # a here-document, a here-string, or text that echo or printf pipes in
    folder: str = ""  # where the program is, if it was named by a path
    wrappers: tuple[str, ...] = ()  # such as sudo, outermost first


class Script(Record):
    commands: list[Command]
    understood: bool  # False after a syntax error or past a limit; `commands` has what could be read
    past_limit: bool


@lru_cache(maxsize=16)
def parse(script: str) -> Script:
    reader = _Reader()
    reader.read(script, Command(program=""), 0)
    return Script(
        commands=reader.commands,
        understood=reader.is_valid and not reader.past_limit,
        past_limit=reader.past_limit,
    )


class _Reader:
    """Each method takes `around`: the input, redirections and wrappers that the commands inside inherit."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.is_valid, self.past_limit = True, False
        self._text = ""
        self._deadline = time.thread_time() + MAX_CPU_SECONDS

    def read(self, script: str, around: Command, depth: int) -> None:
        from memlib.gate.shell.grammar import TooComplexError, syntax_tree

        if len(script) > MAX_CHARACTERS:
            self.past_limit = True
            return
        outer = self._text
        try:
            self._text, root = syntax_tree(script, self._deadline)
        except TooComplexError:
            self.past_limit = True
            return
        self.is_valid &= not root.has_error
        self._visit(root, around, depth + 1)
        self._text = outer

    def _within_limits(self, depth: int) -> bool:
        within = depth <= MAX_DEPTH and time.thread_time() < self._deadline
        self.past_limit |= not within
        return within

    def _source(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]

    def _visit(self, node: Node, around: Command, depth: int, redirects: Sequence[Node] = ()) -> str:
        """Returns the text that the node is known to print."""
        if not self._within_limits(depth):
            return ""
        parts = [child for child in node.named_children if child.type not in (*_REDIRECTS, "comment")]
        redirects = [*(child for child in node.children if child.type in _REDIRECTS), *redirects]
        if node.type in _SIMPLE or (redirects and not parts):
            return self._simple(node, redirects, around, depth + 1)
        if node.type in ("redirected_statement", "list", "pipeline", "negated_command") and parts:
            return self._chain(node, redirects, around, depth + 1)
        if redirects:  # of a group or a loop
            self._simple(None, redirects, around, depth + 1)
            around = around.replace(input=self._input(redirects) or around.input)
        if node.type == "command_substitution" and self._source(node).startswith("`"):
            self._substitutions(self._source(node), depth)
            return ""
        if node.type in ("word", "regex", "extglob_pattern"):
            self._substitutions(self._source(node), depth)
        return "".join([self._visit(part, around, depth + 1) for part in parts])

    def _chain(self, node: Node, redirects: Sequence[Node], around: Command, depth: int) -> str:
        """The grammar hangs redirections on a whole list or pipeline, but they are its last command's."""
        links: list[tuple[Node, bool]] = []  # each with whether it is piped into
        waiting = [(node, False)]
        while waiting:  # not by recursion, since a list nests as deep as it is long
            link, piped = waiting.pop()
            if link is node or link.type in ("list", "pipeline"):
                parts = [each for each in link.named_children if each.type not in (*_REDIRECTS, "comment")]
                flags = [piped] + [link.type == "pipeline"] * len(parts)
                waiting += reversed(list(zip(parts, flags, strict=False)))
            else:
                links.append((link, piped))
        printed = ""
        for link, piped in links:
            inherited = around.replace(input=printed) if piped else around
            printed = self._visit(link, inherited, depth, redirects if link is links[-1][0] else ())
        return printed

    def _simple(self, node: Node | None, redirects: Sequence[Node], around: Command, depth: int) -> str:
        words = [each for each in node.children if each.type not in (*_REDIRECTS, "comment")] if node else []
        targets: list[str] = []
        sequels: list[Node] = []
        every = list(redirects)
        for redirect in every:
            # What follows a redirection on its line is parsed as a part of it.
            every += [child for child in redirect.children if child.type in _REDIRECTS]
            words += redirect.children_by_field_name("argument")
            words += redirect.children_by_field_name("destination")[1:]
            sequels += [child for child in redirect.children if child.type == "pipeline"]
            sequels += redirect.children_by_field_name("right")
            targets += self._targets(redirect, depth)
        for word in words:
            for part in word.named_children if word.type == "variable_assignment" else [word]:
                self._visit(part, Command(program=""), depth)
        command = around.replace(
            writes_to=(*around.writes_to, *targets), input=self._input(every) or around.input
        )
        assigns = node is not None and node.type == "variable_assignment"
        texts = [unquoted(self._text, node)] if node and assigns else self._words(words)
        printed = self._run(texts, command, depth)
        for sequel in sequels:
            piped = self._source(sequel).startswith("|")
            printed = self._visit(sequel, around.replace(input=printed) if piped else around, depth)
        return printed

    def _words(self, nodes: Sequence[Node]) -> list[str]:
        words: list[str] = []
        end = -1
        for node in nodes:
            word = unquoted(self._text, node)
            if words and end <= node.start_byte and self._text[end : node.start_byte] in ("", "\\\n"):
                words[-1] += word
            else:
                words.append(word)
            end = node.end_byte
        return words

    def _targets(self, redirect: Node, depth: int) -> list[str]:
        """The file that a redirection writes, if any. Commands substituted into it are noted on the way."""
        if redirect.type == "heredoc_redirect":
            parts = {child.type: child for child in redirect.children}
            start, body = parts.get("heredoc_start"), parts.get("heredoc_body")
            if start and body and not set(self._source(start)) & set("'\"\\"):
                self._substitutions(self._source(body), depth)
            return []
        target = redirect.child_by_field_name("destination") or redirect.children[-1]
        self._visit(target, Command(program=""), depth)
        operator = next((child.type for child in redirect.children if not child.is_named), "")
        path = unquoted(self._text, target)
        copies = operator == ">&" and (path.isdigit() or path == "-")
        writes = operator in _WRITING_OPERATORS and not copies and target.type != "process_substitution"
        return [path] if writes else []

    def _input(self, redirects: Sequence[Node]) -> str:
        texts = [
            unquoted(self._text, child)
            for redirect in redirects
            for child in redirect.named_children
            if child.type == "heredoc_body" or redirect.type == "herestring_redirect"
        ]
        return texts[-1] if texts else ""

    def _substitutions(self, text: str, depth: int) -> None:
        """The grammar misses some in here-documents, in `${…}` and within backticks."""
        for found in re.finditer(_SUBSTITUTION, text) if "`" in text or "$(" in text else ():
            script = re.sub(r"\\([`$\\])", r"\1", found[1]) if found[1] else found[2]
            if script and self._within_limits(depth):
                self.read(script, Command(program=""), depth + 1)

    def _run(self, words: Sequence[str], command: Command, depth: int) -> str:
        if not self._within_limits(depth):
            return ""
        start = next((at for at, word in enumerate(words) if not _assigns(word)), len(words))
        path, *arguments = words[start:] or [""]
        folder, _, program = path.rpartition("/")
        command = command.replace(variables=(*command.variables, *words[:start]))
        inside = command.replace(wrappers=(*command.wrappers, program))
        inner = unwrap(program, arguments, command.input)
        if isinstance(inner, list):
            return self._run(inner, inside, depth + 1)
        if inner is not None:
            if command.writes_to:
                self.commands.append(command)
            given = "" if inner == command.input else command.input
            self.read(inner, inside.replace(input=given, writes_to=()), depth + 1)
            return ""
        self.commands.append(command.replace(program=program, folder=folder, arguments=tuple(arguments)))
        for other in run_on_the_side(program, arguments):
            self._run(other, inside, depth + 1)
        return _printed(program, arguments, command.input)


def _assigns(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.rstrip("+").partition("[")[0].isidentifier()


def _printed(program: str, arguments: list[str], given: str) -> str:
    if program not in ("echo", "printf"):
        return given if program in ("cat", "tee") else ""
    words = [word for word in arguments if word not in ("-n", "-e", "-E", "-ne", "-en", "--")]
    if program == "printf" and words and "%s" in words[0]:
        words = [words[0].replace("%s", word, 1) for word in words[1:]] if len(words[0]) < 100 else words
    text = " ".join(words)
    return unescaped(text) if "\\" in text else text
