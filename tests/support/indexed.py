"""Small trees to index, and reading an index back."""

from contextlib import closing

from memlib.code.index import snapshot
from memlib.code.index.access import open_index
from support.home import wait_until, workspace_in

SITE = {
    "text.py": 'def slug(title):\n    """For URLs."""\n    return title\n',
    "view.py": "from text import slug\n\ndef page():\n    return slug('a')\n",
}
CALL = ("view.py::page", "text.py::slug")


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def settle(root):
    """Wait until every file's times can be trusted, so that an update takes its usual short cuts."""
    wait_until(lambda: all(snapshot.stamp(str(path)) != snapshot.UNSURE for path in [root, *root.rglob("*")]))


def calls(mem):
    return [(edge.from_, edge.to) for edge in mem.edges("calls")]


def stored(root, sql):
    with closing(workspace_in(root)) as workspace, closing(open_index(workspace, refresh=None)) as index:
        return sorted(index.db.rows(sql), key=repr)


def indexed_paths(root):
    return {path for (path,) in stored(root, "SELECT path FROM files")}


def contents(root):
    """All that a query can see."""
    tables = ("listed", "files", "symbols", "exported", "edges")
    found = {table: stored(root, f"SELECT * FROM {table}") for table in tables}
    return found | {
        "chunks": stored(root, "SELECT path, line, owner, coalesce(defines, 0), names, text FROM chunks")
    }


def index_files(home):
    return sorted((home.data / "cache/code").glob("*.db"))
