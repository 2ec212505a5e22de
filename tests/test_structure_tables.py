"""A table is written only by the folder that owns it."""

import ast
import re
from collections import defaultdict

from support.home import PROJECT

LIBRARY = PROJECT / "lib/memlib"
COMPUTED = "{}"  # stands for a part of a statement that is worked out at run time
WRITE = re.compile(
    r"""\b(?:(?:INSERT(?:\s+OR\s+\w+)?|REPLACE)\s+INTO|DELETE\s+FROM|(?<!DO\ )UPDATE(?:\s+OR\s+\w+)?)
    \s+(?:main\.)?"?([a-z_]\w*|\{\})""",
    re.VERBOSE,
)


def tables_written(source):
    found = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(value=str(text)):
                found.update(WRITE.findall(text))
            case ast.JoinedStr(values=parts):
                text = "".join(part.value if isinstance(part, ast.Constant) else COMPUTED for part in parts)
                found.update(WRITE.findall(text))
    return found


def writing_folders():
    folders = defaultdict(set)
    for root in (LIBRARY, PROJECT / "cmd"):
        for path in root.rglob("*.py"):
            for table in tables_written(path.read_text()):
                folders[table].add(path.relative_to(root).parts[0])
    return folders


def test_writes_are_found_however_they_are_spelt():
    source = """
run("INSERT OR IGNORE" " INTO a VALUES (1) ON CONFLICT DO UPDATE SET x = 1")
run(f"UPDATE OR REPLACE b SET {changes}")
run('DELETE FROM "c"; REPLACE INTO d SELECT * FROM only_read')
run(f"UPDATE {table} SET x = 1")
"""
    assert tables_written(source) == {*"abcd", COMPUTED}


def test_each_table_is_written_by_one_folder():
    folders = writing_folders()
    # A computed name could be anyone's table, so only the store's own helpers may use one.
    assert folders.pop(COMPUTED) == {"store"}
    assert {table: names for table, names in folders.items() if len(names) > 1} == {}
    assert folders["memories"] == {"memories"}
