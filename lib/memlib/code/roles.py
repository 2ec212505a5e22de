"""What a file is for, going by the conventions for its path."""

from __future__ import annotations

import re

SOURCE, TEST, EXAMPLE, COPY, PROSE, DATA = "source", "test", "example", "copy", "prose", "data"

_PROSE_ENDINGS = frozenset("md mdx markdown rst txt adoc org tex".split())
_DATA_ENDINGS = frozenset(
    """po pot xlf xliff strings arb json jsonl csv tsv lock sum svg map snap xml toml yaml yml ini cfg conf
    properties log""".split()
)
_FOLDERS = {
    TEST: frozenset("test tests __tests__ __mocks__ spec specs testdata fixtures e2e".split()),
    COPY: frozenset("dist vendor _vendor vendored third_party node_modules generated __generated__".split()),
    EXAMPLE: frozenset(
        """example examples _examples sample samples demo demos bench benches benchmark benchmarks doc docs
        docs_src""".split()
    ),
}
_TEST_NAME = r"tests?[_.]|conftest\.|.*(?:[_.-](?:tests?|spec|unittest|bench)|[a-z](?:Tests?|IT))\.\w+$"
_TEST_FOLDER = r".*(?:[_.-][Tt]ests|[a-z]Tests?)$"  # such as Shop.Tests and androidTest
_COPY_NAME = r".*(?:\.d\.[cm]?ts|\.pyi|\.pb\.\w+|_pb2\.py|[._]generated\.\w+|\.(?:min|bundle|umd)\.\w+)$"


def role_of(path: str) -> str:
    """A copy is built, generated or vendored code, or declarations of what is defined elsewhere."""
    *folders, name = path.split("/")
    stem, _, ending = name.lower().rpartition(".")
    if ending in _DATA_ENDINGS or name.startswith("."):
        return DATA
    if ending in _PROSE_ENDINGS or (not stem and name.isupper()):
        return PROSE
    for language in {"java", "kotlin"}.intersection(folders):  # below it is a package, such as com/example
        folders = folders[: folders.index(language)] if language in folders else folders
    for role, names in _FOLDERS.items():
        if any(folder.lower() in names for folder in folders):
            return role
    if re.match(_TEST_NAME, name) or any(re.match(_TEST_FOLDER, folder) for folder in folders):
        return TEST
    return COPY if re.match(_COPY_NAME, name) else SOURCE


def is_inline_test(path: str, name: str) -> bool:
    """Rust keeps unit tests in a module of the file that they test."""
    return path.endswith(".rs") and name.partition(".")[0] in ("test", "tests")
