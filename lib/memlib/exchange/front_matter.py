"""The fields at the head of a Markdown file: YAML between `---` lines, or TOML between `+++` lines."""

from __future__ import annotations

import datetime
import re
from typing import Any

import yaml

from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.base.text import storable
from memlib.base.toml import load_toml

MAX_HEAD_CHARACTERS = 100_000
MAX_DEPTH = 20
_OPENING = re.compile(r"\s*(---|\+\+\+)[ \t]*\n")
_CLOSING = {"---": r"(?m)^(---|\.\.\.)[ \t]*$", "+++": r"(?m)^\+\+\+[ \t]*$"}
_FIRST_FIELD = re.compile(r"""(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+["']?[\w.-]++(?: [\w-]++)?["']?[ \t]*+[:=]""")


class _Loader(yaml.BaseLoader):
    """Every value stays as it was typed, so `no`, `1.10` and `007` are text. An empty one is None."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if isinstance(event, yaml.AliasEvent) or self.depth > MAX_DEPTH:
            problem = f"aliases, and nesting over {MAX_DEPTH} deep, are not read"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else storable(node.value)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := _field_name(key.value)) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{name}` is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> Any:
        if isinstance(data, datetime.time):  # TOML has these, and YAML does not
            data = data.isoformat()
        if isinstance(data, str) and not data.isprintable():  # only escapes bring every line break back
            return self.represent_scalar("tag:yaml.org,2002:str", data, style='"')
        return super().represent_data(data)


def write_yaml(fields: Json) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)


def _field_name(key: object) -> str:
    return re.sub(r"[ -]", "_", str(key).strip().lower())


def _broken(name: str, line: int, problem: str, hint: str = "") -> InvalidInputError:
    return InvalidInputError(f"{name}, line {line}: {problem}", hint)


def read_front_matter(text: str, name: str) -> tuple[Json, str]:
    """The fields, named in lower case, and the body. `text` is as `files.read_text` gives it."""
    if not (opening := _OPENING.match(text)):
        return {}, text.strip()
    mark, rest = opening[1], text[opening.end() :]
    line = opening[0].count("\n")
    closing = re.search(_CLOSING[mark], rest)
    head = rest[: closing.start()] if closing else rest
    if head.strip() and not _FIRST_FIELD.match(head) and not (closing and _is_fields(head, mark)):
        return {}, text.strip()  # a horizontal rule, with prose below it
    if not closing:
        raise _broken(name, line, "the front matter is never closed", f"End it with a line of {mark}.")
    if len(head) > MAX_HEAD_CHARACTERS:
        raise _broken(name, line, f"the front matter is over {MAX_HEAD_CHARACTERS:,} characters")
    read = _read_yaml if mark == "---" else read_toml
    return read("\n" * line + head, name), rest[closing.end() :].strip()  # padded, for true line numbers


def _is_fields(head: str, mark: str) -> bool:
    """For a head with an unusual first key, which could also be a sentence with a colon."""
    if mark == "+++" or len(head) > MAX_HEAD_CHARACTERS:
        return mark == "+++" and "=" in head
    try:
        fields = _read_yaml(head, "")
    except InvalidInputError:  # if the rest looks like fields, the mistake must be reported
        return not head.startswith("\n") and bool(re.search(r"(?m)^[a-z_]+:[ \t]", head))
    # Prose stands apart from its rule, or is a single sentence.
    is_sentence = len(fields) == 1 and (head.startswith("\n") or head.rstrip().endswith((".", "!", "?")))
    return not is_sentence


def _read_yaml(text: str, name: str) -> Json:
    hint = "Write each field as `name: value`, and quote a value that has a colon or starts with a sign."
    spaced = re.sub(r"(?m)[ \t]++$|(?<=:)\t", " ", re.sub(r"(?m)^( *+\w[\w .-]*+:)\xa0", r"\1 ", text))
    try:
        fields = yaml.load(spaced, _Loader) or {}
    except (ValueError, OverflowError):
        raise InvalidInputError(f"{name}: a \\U escape in its front matter is not a character") from None
    except yaml.MarkedYAMLError as error:
        # What was left open is noticed only further down.
        mark = (error.context_mark if "block" not in (error.context or "") else None) or error.problem_mark
        raise _broken(name, mark.line + 1 if mark else 1, str(error.problem), hint) from None
    except yaml.reader.ReaderError as error:
        raise _broken(name, text.count("\n", 0, error.position) + 1, "it has a control character") from None
    if not isinstance(fields, dict):
        raise _broken(name, len(text) - len(text.lstrip("\n")) + 1, "the front matter has no fields", hint)
    return {_field_name(key): value for key, value in fields.items()}


def read_toml(text: str, name: str) -> Json:
    """The fields of a TOML text, named in lower case."""
    try:
        return {_field_name(key): value for key, value in load_toml(text).items()}
    except RecursionError:
        raise InvalidInputError(f"{name}: it is nested too deeply") from None
    except ValueError as error:
        problem, _, place = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", place)
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        raise _broken(name, line, f"not valid TOML ({problem})") from None
