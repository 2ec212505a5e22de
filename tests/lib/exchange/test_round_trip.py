"""Whatever mem can write, it can export, import and sync, unchanged."""

import itertools
import zlib
from contextlib import suppress

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import memlib
from memlib.exchange import jsonl as json_lines
from memlib.exchange.merge import merge
from memlib.exchange.remote import round_trip
from memlib.memories import table, writes
from support.home import jsonl, texts
from support.serving import Server


class Repeated(str):
    """A long text that is short in the report of a failure."""

    def __new__(cls, piece, length):
        return super().__new__(cls, (piece * length)[: max(length, len(piece))])

    def __repr__(self):
        return f"Repeated({self[:6]!r}, {len(self)})"


PIECES = [
    "a",
    "B",
    " ",
    "\n",
    "\r",
    "#",
    ",",
    "İ",
    "界",
    "😀",
    "\u2028",
    "\ufeff",
    "\0",
    "\ud800",
    '"',
    "\\",
    "[",
]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
# Some lie just inside a limit, and some far beyond it.
sized = st.builds(Repeated, words, st.sampled_from([1, 1, 200, 1_000, 4_100, 21_000, 101_000]))
many = st.tuples(words, st.integers(1, 110)).map(lambda pair: [f"{pair[0]}{n}" for n in range(pair[1])])
labels = st.lists(sized, max_size=3) | many
steps = st.one_of(
    st.tuples(st.just("add"), sized | st.just("the same"), labels, labels),
    st.tuples(st.just("edit"), sized, st.integers(1, 4)),
    st.tuples(st.sampled_from(["forget", "revert", "feedback", "link"])),
    st.tuples(st.sampled_from(["fact", "handoff", "focus"]), sized),
    st.tuples(st.just("turn"), st.sampled_from(["user", "tool"]), words, sized, sized),
)


class Writer:
    def __init__(self, mem, scope, folder):
        self.mem, self.scope, self.folder = mem, scope, folder
        self.first = self.last = mem.add("the first", scope=scope)

    def add(self, text, tags, when):
        self.last = self.mem.add(text, tags=tags, when=when, scope=self.scope)

    def edit(self, text, times):
        for number in range(times):
            self.mem.edit(self.last.id, f"{number} {text}")

    def forget(self):
        self.mem.forget(self.last.id)

    def revert(self):
        self.mem.restore(self.last.id, revision=self.last.revision)

    def feedback(self):
        self.mem.feedback(self.last.id, "down")

    def link(self):
        self.mem.link(self.last.id, self.first.id)

    def fact(self, text):
        self.mem.kg_add("it", "is", text, scope=self.scope)

    def handoff(self, text):
        self.mem.handoff(goal=text)

    def focus(self, text):
        self.mem.focus(add=text)

    def turn(self, role, name, text, output):
        turn = {"session": self.scope, "id": name, "role": role, "text": text, "output": output}
        (path := self.folder / "turns.jsonl").write_text(jsonl([turn | {"speaker": output, "files": [text]}]))
        self.mem.session_import(path, scope=self.scope)


@pytest.fixture
def server(tmp_path, monkeypatch):
    with Server(tmp_path / "server", "--max-body", "2") as started:
        for name, value in started.env.items():
            monkeypatch.setenv(name, value)
        yield started


@pytest.fixture
def store(home):
    numbers = itertools.count()
    return lambda: memlib.open(cwd=home.root, db=home.root / f"store{next(numbers)}" / "mem.db")


def brief(value):
    if isinstance(value, dict):
        return {name: brief(value[name]) for name in sorted(value)}
    if isinstance(value, list):
        return list(map(brief, value))
    is_long = isinstance(value, str) and len(value) > 40
    return (value[:10], len(value), zlib.crc32(ascii(value).encode())) if is_long else value


def contents(mem):
    return sorted(map(brief, mem.export(all_scopes=True, sessions=True)), key=ascii)


def test_whatever_is_written_is_exported_imported_and_synced_unchanged(home, server, store, monkeypatch):
    # With these limits, eight edits are a long history.
    monkeypatch.setattr(json_lines, "MAX_LINE_CHARACTERS", 2_000_000)
    monkeypatch.setattr(round_trip, "BATCH_BYTES", 20_000)

    @settings(max_examples=12, phases=[Phase.explicit, Phase.generate])  # shrinking would take minutes
    @example([("edit", Repeated("界", 101_000), 8), ("feedback",)])
    @example(
        [
            ("add", "tags", ["# #a", "İ" * 499], []),
            ("turn", "tool", "1", Repeated("a ", 21_000), Repeated("b\n", 9_000)),
        ]
    )
    @given(st.lists(steps, min_size=3, max_size=8))
    def check(script):
        for path in server.home.data.glob("mem.db*"):
            path.unlink()
        with store() as origin, store() as importer, store() as other:
            writer = Writer(origin, "space:trip", home.root)
            for action, *arguments in script:
                with suppress(memlib.InvalidInputError):
                    getattr(writer, action)(*arguments)
            (path := home.root / "export.jsonl").write_text(
                jsonl(origin.export(all_scopes=True, sessions=True))
            )
            written = contents(origin)
            importer.import_jsonl(path)
            assert origin.sync().problems == other.sync().problems == origin.sync().problems == []
            assert contents(importer) == contents(other) == contents(origin) == written

    check()


def test_what_an_earlier_release_let_past_its_limits_still_travels(server, store):
    tags = [f"t{number}" for number in range(300)]
    with store() as origin, store() as other:
        saved = origin.add("many tags", scope="user")
        with writes.changing(origin._workspace) as source:
            table.revise(origin._workspace.db, saved.id, "edit", {"tags": tags, "when": tags}, source)
        assert origin.sync().problems == other.sync().problems == []
        assert contents(other) == contents(origin)


DAMAGE = {
    "refused by the check": "UPDATE revisions SET content = json_set(content, '$.kind', 'odd') WHERE memory = ?",
    "adrift": "UPDATE revisions SET parent = 'gone' WHERE memory = ?",
    "not JSON": "UPDATE revisions SET content = '{' WHERE memory = ?",
}
TOO_LARGE = (
    "UPDATE revisions SET content = json_set(content, '$.text', hex(zeroblob(1500000))) WHERE memory = ?"
)


@pytest.mark.parametrize(
    ("damage", "is_on_server"),
    [*itertools.product(DAMAGE.values(), [False, True]), (TOO_LARGE, False)],
    ids=[*(f"{name}, {side}" for name in DAMAGE for side in ("pushed", "pulled")), "too large"],
)
def test_one_bad_record_holds_up_no_other_and_follows_once_it_is_mended(
    home, server, store, damage, is_on_server
):
    with store() as client, memlib.open(cwd=home.root, db=server.home.db) as served:
        sender, receiver = (served, client) if is_on_server else (client, served)
        _, bad, _ = (sender.add(text, scope="user") for text in ("before", "bad", "after"))
        db = sender._workspace.db
        [sound] = db.rows("SELECT parent, content, memory FROM revisions WHERE memory = ?", (bad.id,))
        db.run(damage, (bad.id,))
        for news in (2, 0):
            report = client.sync()
            assert [bad.id in problem for problem in report.problems] == [True]
            assert report.remote.pushed + report.remote.pulled == news
        assert sorted(texts(receiver.list())) == ["after", "before"]
        db.run("UPDATE revisions SET parent = ?, content = ? WHERE memory = ?", sound)
        assert client.sync().problems == []
        assert len(receiver.list()) == 3


def test_a_record_that_fails_halfway_leaves_nothing_behind(store):
    with store() as origin, store() as other:
        origin.add("good", scope="user")
        [good] = origin.export()
        refused = []
        merge(other._workspace, [good, good | {"id": "thief"}, None], refused=refused)
        assert [each.id for each in other.list()] == [good["id"]]
        assert len(refused) == 2
