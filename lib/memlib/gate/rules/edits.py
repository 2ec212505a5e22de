"""Adding, enabling and disabling rules, keeping each file's comments and layout."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit

from memlib.base import files
from memlib.base.errors import ConflictError, InvalidInputError, NotFoundError, read_only
from memlib.base.record import Json
from memlib.gate.rules import model
from memlib.gate.rules.layers import MAX_FILE_CHARACTERS, RuleBook, parse_file, rule_files
from memlib.gate.rules.model import REPOSITORY, USER, Rule
from memlib.gate.rules.regex import search_each
from memlib.store.workspace import Workspace


def add(workspace: Workspace, name: str, layer: str, given: Json) -> Rule:
    id = model.read_name(name, "a rule's id")
    fields: Json = dict(model.read_field(key, value) for key, value in given.items() if value)
    rule = model.new_rule(id, layer, fields)
    if rule.content and isinstance(why := search_each([(rule.content, "")])[0], str):
        raise InvalidInputError(f"`content` {why}", "Put a backslash before a sign that stands for itself.")
    with _editing(workspace, layer) as tables:
        if id in RuleBook(workspace).rules or id in map(str.lower, tables):
            raise ConflictError(f"there is already a rule {id}", "Choose another id, or edit its file.")
        table = tomlkit.inline_table() if isinstance(tables, tomlkit.items.InlineTable) else tomlkit.table()
        for key, value in ({"action": rule.action} | fields).items():
            table[key] = value[0] if isinstance(value, tuple) and len(value) == 1 else value
        tables[id] = table
    return RuleBook(workspace).rules[id]


def set_enabled(workspace: Workspace, name: str, enabled: bool) -> Rule:
    """In the file that defines the rule, or for a built-in one in the user's."""
    id, book = name.strip().lower(), RuleBook(workspace)
    for problem in book.problems:
        workspace.warn(str(problem))
    if not (rule := book.rules.get(id)):
        raise NotFoundError(f"there is no rule {name[:80]!r}", "`mem rule list` shows them.")
    if rule.enabled == enabled:
        return rule
    with _editing(workspace, REPOSITORY if rule.layer == REPOSITORY else USER) as tables:
        table = tables.setdefault(_spelling(tables, id), {})
        if not isinstance(table, dict):
            raise InvalidInputError(f"the entry for {id} is not a table", "Remove it.")
        table[_spelling(table, "enabled")] = enabled
    rule = RuleBook(workspace).rules[id]
    if rule.enabled != enabled:
        where = rule.source or rule_files(workspace)[USER]
        workspace.warn(f"{id} stays {'on' if rule.enabled else 'off'} here, because of {where}")
    return rule


def _reads_as(text: str, tables: Json) -> bool:
    try:
        return tomllib.loads(text) == tables
    except tomllib.TOMLDecodeError:
        return False


def _spelling(table: Any, key: str) -> str:
    return next((str(name) for name in table if name.strip().lower() == key), key)


@contextmanager
def _editing(workspace: Workspace, layer: str) -> Iterator[Any]:
    path = rule_files(workspace).get(layer)
    if not path:
        raise InvalidInputError("this folder is not in a repository", "Use --scope user.")
    if layer == REPOSITORY and files.real_path(path) != path:
        raise InvalidInputError(f"{path} is reached through a symbolic link", "Edit it by hand.")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise read_only(path)
    with files.lock(os.path.join(workspace.paths.cache, "rules.lock")):
        document = tomlkit.parse(parse_file(path)[0] if os.path.exists(path) else "")
        tables = document.setdefault(_spelling(document, "rules"), tomlkit.table(is_super_table=True))
        if not isinstance(tables, dict):
            raise InvalidInputError(
                f"{path}: `rules` is not a table", "Start each rule like [rules.my-rule]."
            )
        yield tables
        text = tomlkit.dumps(document)
        if not _reads_as(text, document.unwrap()):  # a new header can swallow the dotted keys after it
            raise InvalidInputError(
                f"cannot change {path} without disturbing its other rules",
                "Edit it by hand, or start each rule with a line like [rules.my-rule].",
            )
        if len(text) > MAX_FILE_CHARACTERS:
            raise InvalidInputError(
                f"{path} would be over {MAX_FILE_CHARACTERS:,} characters", "Remove a rule."
            )
        if layer == REPOSITORY:
            with files.writing(path):
                os.makedirs(os.path.dirname(path), exist_ok=True)
        files.write_atomically(path, text.encode(), 0o644 if layer == REPOSITORY else 0o600)
