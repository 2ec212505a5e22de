"""The rules in force: the built-in ones, then the user's file, then the repository's, which can only tighten."""

from __future__ import annotations

import os
import re

from memlib.base.errors import InvalidInputError, MemError, explain
from memlib.base.files import has_content, read_text
from memlib.base.record import Json
from memlib.base.toml import load_toml
from memlib.gate.rules import model
from memlib.gate.rules.built_in import RULES
from memlib.gate.rules.model import BUILT_IN, CONDITIONS, REPOSITORY, USER, Rule
from memlib.store.workspace import Workspace

FILE_NAME = "rules.toml"
MAX_FILE_CHARACTERS = 200_000
# For one rule of a repository. Time is checked only between rules, and a glob costs by the square of its `[`.
MAX_GLOB_CHARACTERS, MAX_GLOB_SETS = 10_000, 200
MAX_STRAY_KEYS = 100
_HEADER = r"""(?i)\s*+\[\s*+rules\s*+\.\s*+["']?([^\]"']+)"""

Lines = dict[tuple[str, str], int]


def rule_files(workspace: Workspace) -> dict[str, str]:
    """Each layer's file, which need not exist."""
    paths = {USER: os.path.join(os.path.dirname(workspace.paths.user_config), FILE_NAME)}
    if (
        workspace.checkout
        and (path := os.path.join(workspace.checkout.root, ".mem", FILE_NAME)) != paths[USER]
    ):
        paths[REPOSITORY] = path
    return paths


def is_of_repository(workspace: Workspace, rule: Rule) -> bool:
    """Whether the repository wrote the rule, or enabled or raised another layer's."""
    return rule.source.rpartition(":")[0] == rule_files(workspace).get(REPOSITORY)


def parse_file(path: str) -> tuple[str, Json]:
    """Its text and its tables."""
    text = read_text(path, MAX_FILE_CHARACTERS)
    try:
        return text, load_toml(text)
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", place)
        last = text.rstrip().count("\n") + 1
        cure = "Put a pattern with backslashes in 'single quotes'." if "\\" in cause else "Mend that line."
        raise InvalidInputError(
            f"{path}:{found[1] if found else last}: not valid TOML ({cause}), so this file's rules are off",
            cure,
            code="config",
        ) from None


class RuleBook:
    """A mistake costs only the rule that has it, or for bad TOML the file, and is listed in `problems`."""

    def __init__(self, workspace: Workspace) -> None:
        self.rules = {rule.id: rule for rule in RULES}
        self.problems: list[MemError] = []
        for layer, path in rule_files(workspace).items():
            if has_content(path):
                try:
                    self._load(layer, path)
                except Exception as error:  # no file may cost another layer its rules
                    self.problems.append(explain(error))

    def active(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.enabled]

    def _load(self, layer: str, path: str) -> None:
        text, document = parse_file(path)
        lines = _line_numbers(text)
        for key, tables in document.items():
            if key.lower() != "rules" or not isinstance(tables, dict):
                if len(self.problems) >= MAX_STRAY_KEYS:  # finding each one's line reads the whole text
                    continue
                line = text.count("\n", 0, max(text.find(key), 0)) + 1
                cause = f"{path}:{line}: `{key[:40]}` is not a table of rules"
                self.problems.append(InvalidInputError(cause, "Start each with a line like [rules.my-rule]."))
                continue
            for name, table in tables.items():
                self._accept(layer, path, lines, name, table)

    def _accept(self, layer: str, path: str, lines: Lines, name: str, table: object) -> None:
        line = header = lines.get((name.strip().lower(), ""), 1)
        try:
            id = model.read_name(name, "a rule's id")
            if not isinstance(table, dict):
                raise InvalidInputError(
                    f"`{id}` is not a rule", "Start each with a line like [rules.my-rule]."
                )
            fields: Json = {}
            for key, value in table.items():
                line = lines.get((id, key.lower()), header)
                fields.update([model.read_field(key, value)])
            line = header
            self.rules[id] = self._layered(id, layer, fields, f"{path}:{header}")
        except MemError as error:
            self.problems.append(InvalidInputError(f"{path}:{line}: {error.message}", error.hint))

    def _layered(self, id: str, layer: str, fields: Json, source: str) -> Rule:
        known = self.rules.get(id)
        if not known:
            if layer == REPOSITORY:
                _require_cheap_globs(id, fields)
            return model.new_rule(id, layer, fields, source)
        if known.layer == layer or fields.keys() & CONDITIONS:
            raise InvalidInputError(f"there is already a {known.layer} rule {id}", "Choose another id.")
        changed = model.consistent(known.replace(**fields))
        if layer == REPOSITORY and not _only_tightens(known, changed):
            whose = "a built-in" if known.layer == BUILT_IN else "the user's"
            raise InvalidInputError(
                f"ignoring the change to {whose} rule {id}: a repository may only enable it, or raise it to "
                "deny, or from advise to ask",
                "Remove that entry.",
            )
        return changed.replace(source=source)


def _require_cheap_globs(id: str, fields: Json) -> None:
    globs = "".join(glob for name in ("tool", "path", "command") for glob in fields.get(name, ()))
    if len(globs) > MAX_GLOB_CHARACTERS or globs.count("[") > MAX_GLOB_SETS:
        raise InvalidInputError(
            f"the patterns of {id} have over {MAX_GLOB_CHARACTERS:,} characters or {MAX_GLOB_SETS} `[` in all",
            "Split the rule.",
        )


def _only_tightens(before: Rule, after: Rule) -> bool:
    # `recall` and `workflow` deny until they are met, so a question in their place would loosen them.
    stricter = ("deny", "ask") if before.action == "advise" else ("deny",)
    return (
        after.enabled >= before.enabled
        and after.action in (before.action, *stricter)
        and after.replace(enabled=before.enabled, action=before.action) == before
    )


def _line_numbers(text: str) -> Lines:
    """By rule and field, with "" for the rule's header. tomllib keeps no positions."""
    numbers: Lines = {}
    rule = ""
    for number, line in enumerate(text.lower().split("\n"), 1):
        if header := re.match(_HEADER, line):
            rule = header[1].strip()
            numbers.setdefault((rule, ""), number)
        elif "=" in line:
            key = line.partition("=")[0].strip(" \t\"'")
            numbers.setdefault((rule, key), number)
            if not rule:  # an inline table, or a dotted key
                numbers.setdefault((key.removeprefix("rules.").partition(".")[0], ""), number)
    return numbers
