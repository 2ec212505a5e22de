"""The commands that a shell script would run. Nothing is run to find them."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from memlib.base.record import Record
from memlib.gate.shell.listings import names_printed
from memlib.gate.shell.variables import BREAK, Variables, split_fields
from memlib.gate.shell.words import split_options, unescaped, unquoted
from memlib.gate.shell.wrappers import CONTAINER_PROGRAMS, run_on_the_side, script_arguments, unwrap

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 100
MAX_CPU_SECONDS = 1.0

_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_BRANCHING = ("if_statement", "case_statement", "while_statement", "c_style_for_statement")
_WRITING_OPERATORS = (">", ">>", ">|", "&>", "&>>", ">&")
_SUBSTITUTION = r"(?s)\\.|`((?:\\.|[^`\\])*)`?|\$\((?!\()([^)]*)"


class Command(Record):
    program: str  # its basename; empty for a bare assignment or redirection
    arguments: tuple[str, ...] = ()  # unquoted; a variable that the script does not set stays as written
    variables: tuple[str, ...] = ()  # NAME=value before it
    writes_to: tuple[str, ...] = ()  # redirection targets
    input: str = ""  # a here-document, a here-string, or text that echo or printf pipes in
    folder: str = ""  # where the program is, if it was named by a path
    wrappers: tuple[str, ...] = ()  # such as sudo, outermost first
    piped_names: tuple[str, ...] = ()  # what is known of the names that it is fed, as by `ls` or `find`
    subshells: tuple[int, ...] = ()  # a number for each that it runs in, outermost first

    @property
    def is_in_container(self) -> bool:
        return not CONTAINER_PROGRAMS.isdisjoint(self.wrappers)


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
        self._variables = Variables()
        self._functions: dict[str, str] = {}
        self._subshells: tuple[int, ...] = ()
        self._subshells_seen = 0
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
        within = within and not self._variables.past_limit
        self.past_limit |= not within
        return within

    def _source(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]

    def _unquoted(self, node: Node) -> str:
        return unquoted(self._text, node, self._variables.expand)

    @contextmanager
    def _subshell(self) -> Iterator[None]:
        outer = self._subshells
        self._subshells_seen += 1
        self._subshells = (*outer, self._subshells_seen)
        with self._variables.subshell():
            yield
        self._subshells = outer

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
            around = self._redirected(around, redirects)
        if node.type in _SUBSHELLS:
            return self._in_subshell(node, parts, around, depth + 1)
        if node.type == "for_statement":
            return self._loop(node, around, depth + 1)
        if node.type == "function_definition" and len(parts) > 1:
            self._in_subshell(node, parts, around, depth + 1)  # it may be called out of sight
            self._functions[self._source(parts[0])] = self._source(parts[1])
            return ""
        if node.type in ("word", "regex", "extglob_pattern"):
            self._substitutions(self._source(node), depth)
        with self._variables.branch(is_certain=node.type not in _BRANCHING):
            return "".join([self._visit(part, around, depth + 1) for part in parts])

    def _in_subshell(self, node: Node, parts: Sequence[Node], around: Command, depth: int) -> str:
        source, known, printed = self._source(node).lstrip(), len(self.commands), ""
        with self._subshell():
            if source.startswith("`"):
                self._substitutions(source, depth)
            else:
                printed = "".join([self._visit(part, around, depth) for part in parts])
        if node.type in ("command_substitution", "process_substitution"):
            # A filter may have rewritten them, so only those that look like paths are kept.
            paths = tuple(name for name in self._names_since(known, "") if "/" in name or "*" in name)
            names = (printed.strip(),) if printed else paths
            self._variables.bind(source, [names] if names else [])
        return printed

    def _names_since(self, known: int, printed: str) -> tuple[str, ...]:
        """Those that the last command prints, if there are more commands than `known`."""
        if printed or len(self.commands) == known:
            return tuple(printed.split())
        last = self.commands[-1]
        return tuple(names_printed(last.program, last.arguments, last.piped_names))

    def _loop(self, node: Node, around: Command, depth: int) -> str:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        listed = node.children_by_field_name("value")
        for word in listed:
            self._visit(word, Command(program=""), depth)
        values = [value for words in self._spellings(listed) for value in words]
        if not listed:
            values = split_fields([self._variables.expand("$@", True)])
        printed = []
        for value in dict.fromkeys(values or [""]):
            if variable and body:
                self._variables.bind(self._source(variable), [(value,)])
                printed.append(self._visit(body, around, depth))
        return "\n".join(printed).strip()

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
        printed, known, is_certain = "", len(self.commands), True
        for link, piped in links:
            inherited = self._fed(around, known, printed) if piped else around
            known = len(self.commands)
            with self._variables.branch(is_certain=is_certain):
                printed = self._visit(link, inherited, depth, redirects if link is links[-1][0] else ())
            is_certain = is_certain and link.type == "variable_assignment"
        return printed

    def _fed(self, around: Command, known: int, printed: str) -> Command:
        return around.replace(input=printed, piped_names=self._names_since(known, printed))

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
        command = self._redirected(around, every).replace(writes_to=(*around.writes_to, *targets))
        if node and node.type == "variable_assignment":
            words = [node]
        printed = "\n".join([self._run(texts, command, depth) for texts in self._spellings(words)])
        if node and node.type != "command":  # those before a program are for it alone
            for word in words:
                self._assign(word)
        for sequel in sequels:
            piped = self._source(sequel).startswith("|")
            printed = self._visit(
                sequel, self._fed(around, len(self.commands), printed) if piped else around, depth
            )
        return printed

    def _assign(self, node: Node) -> None:
        if node.type != "variable_assignment":
            return
        target, value = self._source(node).partition("=")[0], node.child_by_field_name("value")
        if value and value.type == "array":
            items = [item for item in value.named_children if item.type != "comment"]
            self._variables.assign(target, list(map(tuple, self._spellings(items))), is_array=True)
        else:
            texts = [word.partition("=")[2] for words in self._spellings([node]) for word in words]
            self._variables.assign(target, [(text,) for text in texts])

    def _spellings(self, nodes: Sequence[Node]) -> list[list[str]]:
        """The words, once for each value that their variables may have."""
        return [self._words(nodes) for _ in self._variables.each_choice()]

    def _words(self, nodes: Sequence[Node]) -> list[str]:
        words: list[str] = []
        end = -1
        for node in nodes:
            word = self._unquoted(node)
            if node.type == "variable_assignment":
                word = word.replace(BREAK, " ")
            if words and end <= node.start_byte and self._text[end : node.start_byte] in ("", "\\\n"):
                words[-1] += word
            else:
                words.append(word)
            end = node.end_byte
        return split_fields(words)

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
        path = self._unquoted(target).replace(BREAK, " ")
        copies = operator == ">&" and (path.isdigit() or path == "-")
        writes = operator in _WRITING_OPERATORS and not copies and target.type != "process_substitution"
        return [path] if writes else []

    def _redirected(self, around: Command, redirects: Sequence[Node]) -> Command:
        """With the input that the redirections give it, if any."""
        if text := self._input(redirects):
            return around.replace(input=text, piped_names=tuple(text.split()))
        for source in (self._source(child) for redirect in redirects for child in redirect.named_children):
            if source.startswith("<(") and (names := self._variables.expand(source, False)) != source:
                return around.replace(piped_names=tuple(split_fields([names])))
        return around

    def _input(self, redirects: Sequence[Node]) -> str:
        texts = [
            self._unquoted(child).replace(BREAK, " ")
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
        command = command.replace(variables=(*command.variables, *words[:start]), subshells=self._subshells)
        inside = command.replace(wrappers=(*command.wrappers, program))
        inner = unwrap(program, arguments, command.input)
        if isinstance(inner, list):
            return self._run(inner, inside, depth + 1)
        if inner is not None:
            if command.writes_to:
                self.commands.append(command)
            given = "" if inner == command.input else command.input
            inside = inside.replace(input=given, writes_to=())
            if program == "eval":
                self.read(inner, inside, depth + 1)
                return ""
            with self._subshell():
                self._variables.set_arguments(script_arguments(program, arguments, inner))
                for name, _, value in (each.partition("=") for each in command.variables):
                    self._variables.bind(name, [(value,)])
                self.read(inner, inside, depth + 1)
            return ""
        self.commands.append(command.replace(program=program, folder=folder, arguments=tuple(arguments)))
        for other in run_on_the_side(program, arguments):
            found = tuple(names_printed(program, arguments, ()))
            self._run(other, inside.replace(piped_names=found), depth + 1)
        if program in self._functions:
            self._call(program, arguments, command, depth)
        self._follow_builtin(program, arguments, command.piped_names)
        return _printed(program, arguments, command.input)

    def _call(self, function: str, arguments: Sequence[str], command: Command, depth: int) -> None:
        body = self._functions.pop(function)  # so that one which calls itself is read once
        with self._variables.called_with(arguments):
            self.read(body, command.replace(writes_to=()), depth + 1)
        self._functions[function] = body

    def _follow_builtin(self, program: str, arguments: Sequence[str], piped: Sequence[str]) -> None:
        if program in ("read", "unset"):
            for name in split_options(arguments, ("-d", "-n", "-p", "-t", "-u"))[1]:
                self._variables.bind(name, [(each,) for each in piped if program == "read"])
        elif program in ("mapfile", "readarray") and arguments:
            self._variables.bind(arguments[-1], [tuple(piped)] if piped else [])
        elif program == "set" and "--" in arguments:
            self._variables.set_arguments(arguments[arguments.index("--") + 1 :])
        elif program == "shift":
            self._variables.shift()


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
