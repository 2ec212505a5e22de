import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlib
from memlib.search import literal, words
from support.home import jsonl, texts

NOTES = {
    "deploys": "blue-green deploys broke in OPS-417",
    "cpp": "The decoder is C++ and uses std::move",
    "c": "The driver is plain C",
    "null": "The email column is NOT NULL",
    "nullable": "A null avatar shows the initials of the user",
    "line": "The leak was at shop/path.py:41",
    "japanese": "本番環境ではRedisのキャッシュを無効にする",
    "chinese": "部署之前先备份数据库",
    "resume": "Attach the résumé from the Straße office",
    "snake": "Call get_user_by_id for profiles",
    "camel": "fetchOrderTotal caches for a minute",
    "quote": 'He wrote "done" and left 100%',
    "invoices": "Invoices are rounded half to even",
}


@pytest.fixture
def stocked(home, mem):
    (home.root / "notes.jsonl").write_text(jsonl({"text": text} for text in NOTES.values()))
    mem.import_jsonl(home.root / "notes.jsonl")
    return mem


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("blue-green", "deploys"),
        ("OPS-417", "deploys"),
        ("C++", "cpp"),
        ("std::move", "cpp"),
        ("NOT NULL", "null"),
        ("NOT", "null"),
        ("path.py:41", "line"),
        ("キャッシュ", "japanese"),
        ("ｷｬｯｼｭ", "japanese"),
        ("redis", "japanese"),
        ("备份", "chinese"),
        ("库", "chinese"),
        ("resume", "resume"),
        ("STRASSE", "resume"),
        ("getUserById", "snake"),
        ("fetch_order_total", "camel"),
        ("order total", "camel"),
        ('"', "quote"),
        ("%", "quote"),
        ("invocies", "invoices"),
        ("dekoder", "cpp"),
        ("how did we decide that invoices get rounded last spring?", "invoices"),
    ],
)
def test_any_string_finds_its_note_without_a_model(stocked, query, note):
    assert stocked.search(query)[0].text == stocked.ask(query)[0].text == NOTES[note]


@pytest.mark.parametrize("query", ["vatar", "initial vatar"])
def test_search_finds_a_substring(stocked, query):
    assert texts(stocked.search(query)) == [NOTES["nullable"]]


@pytest.mark.parametrize(
    "query", ["a/b.rs", "can't", "zebra*", "NEAR(x y)", "text:zzz", "\\", "'; DROP TABLE memories"]
)
def test_syntax_is_only_text(stocked, query):
    assert stocked.search(query) == []


@given(query=st.text(min_size=1) | st.text("\"'*^:()-+ ANDOR\0_%\\é备\ud800", min_size=1))
def test_no_query_is_an_error(stocked, query):
    assert len(stocked.search(query, limit=3)) <= 3


@given(text=st.text(min_size=1).filter(lambda text: text.strip().strip("\ufeff")))
def test_any_text_is_stored_and_found_by_itself(mem, text):
    saved = mem.add(text, scope="user")
    assert (
        "\n" in saved.text
        or saved.text != " ".join(saved.text.split())
        or saved.id in [hit.id for hit in mem.search(saved.text, limit=999)]
    )


def test_regular_expressions(stocked, monkeypatch):
    assert texts(stocked.search(r"ops-\d+$", regex=True)) == [NOTES["deploys"]]
    with pytest.raises(memlib.InvalidInputError, match="not a regular expression"):
        stocked.search("(", regex=True)
    stocked.add("a" * 60 + "!")
    monkeypatch.setattr(literal, "REGEX_SECONDS", 0.1)
    with pytest.raises(memlib.InvalidInputError, match="ran for over"):
        stocked.search("(a+)+$", regex=True)


def test_filters_narrow_both_searches(mem, minilm):
    mem.add("cache keys include the locale", kind="convention", tags=["web", "cache"])
    mem.add("cache warm-up takes a minute", tags="cache", scope="user")
    for find in (mem.search, mem.ask):
        assert len(find("cache")) == len(find("cache", since="1h", until="today")) == 2
        assert len(find("cache", limit=1)) == len(find("cache", scope="user")) == 1
        assert texts(find("cache", kind="Convention")) == texts(find("cache", tags=["web", "cache"])) != []
        assert (
            find("cache", until="yesterday")
            == find("cache", since="tomorrow")
            == find("cache", tags="no")
            == []
        )


def test_meaning_beats_a_stray_shared_word(mem, each_model):
    mem.add("Test coverage is measured by the nightly job")
    fleet = mem.add("The automobile fleet is insured until March")
    mem.add("Invoices are rounded half to even")
    assert fleet.id in [hit.id for hit in mem.ask("when does our car coverage expire?")[:2]]
    assert mem.ask("when does our car insurance run out?")[0].id == fleet.id


def test_forgotten_lookalikes_do_not_crowd_out_a_match(home, mem, minilm):
    wanted = mem.add("The automobile fleet is insured until March")
    home.mem(
        "import", "-", stdin=jsonl({"text": f"car coverage expires in {year}"} for year in range(1900, 1970))
    )
    mem.embed()
    for memory in mem.search("expires", limit=100):
        mem.forget(memory.id)
    assert texts(mem.ask("when does our car coverage expire?")) == [wanted.text]


def test_an_old_note_made_of_common_words_is_found_in_a_large_store(home, mem, monkeypatch):
    monkeypatch.setattr(words, "MIN_ROW_BUDGET", 60)
    filler = [{"text": f"{word} item{number}"} for number in range(100) for word in ("red", "green", "blue")]
    home.mem("import", "-", stdin=jsonl([{"text": "blue green red"}, *filler]))
    assert mem.ask("red green blue")[0].text == "blue green red"
