import json
from contextlib import closing

import pytest

import memlib
from memlib.base.errors import InvalidInputError
from memlib.embed.vectors import keys_in_collections
from memlib.exchange.remote import client
from memlib.sessions.archive import TITLE_CHARACTERS
from memlib.store import redactions
from support.claude_log import ClaudeLog
from support.home import Home, workspace_in
from support.serving import Server

LEAK = "wombat" + "4417quill"
KEY = "gh" + "p_" + "a1B2c3D4e5" * 4


@pytest.fixture
def server(tmp_path, home, monkeypatch):
    with Server(tmp_path / "server") as started:
        for name, value in started.env.items():
            monkeypatch.setenv(name, value)
        yield started


@pytest.fixture
def store_as_older_rules_did(monkeypatch):
    def store(write):
        with monkeypatch.context() as patch:
            patch.setattr(redactions, "redact", lambda text, keep_lines: (text, []))
            return write()

    return store


def on_disk(db):
    return b"".join(file.read_bytes() for file in db.parent.rglob("*") if file.is_file())


def test_it_reaches_labels_as_well_as_texts(home, mem):
    home.git("commit", "--allow-empty", "-m", "Start")
    home.git("checkout", "-b", f"fix-{LEAK}")
    saved = mem.add("Prices are in cents", branch=f"fix-{LEAK}")
    mem.handoff(goal="Finish the cart")
    mem.kg_add("cart", "uses", "cents")
    assert LEAK.encode() in on_disk(home.db)
    mem.redact(LEAK)
    assert LEAK.encode() not in on_disk(home.db)
    assert mem.show(saved.id).branch == "fix-[redacted]"
    assert mem.handoff().goal == "Finish the cart"
    mem.add("Refunds take a week")
    mem.handoff(goal="Ship it")
    assert LEAK.encode() not in on_disk(home.db)


def test_the_start_of_a_string_goes_from_where_it_was_cut(home, mem):
    saved = mem.add(f"Log in with {LEAK[:10]}… and not with {LEAK[:9]}x…")
    mem.redact(LEAK)
    assert mem.show(saved.id).text == f"Log in with [redacted]… and not with {LEAK[:9]}x…"


def test_a_scan_mends_a_title_that_was_cut_inside_a_secret(home, mem, monkeypatch, store_as_older_rules_did):
    ClaudeLog(home).says("x" * (TITLE_CHARACTERS - 9) + f" {KEY} please")
    with monkeypatch.context() as patch:
        patch.setattr("memlib.base.text.LONGEST_WORD", 0)  # 0.1.0 cut anywhere
        store_as_older_rules_did(mem.session_sync)
    assert home.json("session", "list")[0]["title"].endswith(KEY[:7] + "…")
    mem.redact_scan(remove=True)
    assert KEY[:5] not in home.json("session", "list")[0]["title"]


def test_a_rule_file_that_holds_the_string_is_named_and_left(home):
    rules = home.repo / ".mem/rules.toml"
    rules.parent.mkdir()
    rules.write_text(f'[rules.quiet]\nmessage = "never say {LEAK}"\ncommand = "foo"\n')
    assert str(rules) in home.mem("redact", LEAK).stderr
    assert str(rules) in home.mem("redact", "--scan").stderr
    assert LEAK in rules.read_text()


def test_the_code_index_loses_paths_and_old_code_and_the_history_index_goes(home, mem):
    (home.repo / f"{LEAK}_dir").mkdir()
    (home.repo / f"{LEAK}_dir" / "cart.py").write_text("def total(): pass\n")
    (home.repo / "shop.py").write_text(f"def pay():\n    return '{LEAK}'\n")
    home.mem("index")
    (home.repo / "shop.py").write_text("def pay():\n    return 1\n")
    home.mem("index")
    with closing(workspace_in()) as workspace:
        history = home.root / workspace.paths.cache / "history"
    history.mkdir(exist_ok=True)
    (history / "index.db").write_text(LEAK)
    mem.redact(LEAK)
    assert home.json("index")["files"] == 1
    assert not [file for file in history.parent.rglob("*.db*") if LEAK.encode() in file.read_bytes()]


def test_vectors_of_cards_that_were_edited_away_go(home, minilm):
    def cards():
        with closing(workspace_in()) as workspace:
            return keys_in_collections(workspace, "code ")

    (home.repo / "shop.py").write_text(f'def pay():\n    """Uses {LEAK}."""\n')
    home.mem("index"), home.mem("embed")
    with_leak = cards()
    (home.repo / "shop.py").write_text('def charge():\n    """Takes the money."""\n')
    (home.repo / "cart.py").write_text('def total():\n    """Adds up."""\n')
    home.mem("index"), home.mem("embed")
    current = cards() - with_leak
    home.mem("redact", LEAK)
    assert with_leak
    assert cards() == current != set()


def test_no_rule_can_write_it_to_a_file(mem):
    mem.redact(LEAK)
    assert mem.rule_add("a", f"Never say {LEAK}", command="deploy").message == "Never say [redacted]"
    with pytest.raises(InvalidInputError, match="mem redact"):
        mem.rule_add("b", "Keep it out", content=LEAK)


def test_a_scan_says_where_and_changes_nothing_until_asked(home, mem, store_as_older_rules_did):
    saved = store_as_older_rules_did(lambda: mem.add(f"Deploy with {KEY} and postgres://app:walrus@db/shop"))
    harmless = mem.add("The walrus password is hashed")
    ClaudeLog(home).says("deploy").calls("env").gets(f"found {KEY}")
    store_as_older_rules_did(mem.session_sync)
    backup = home.json("backup")["path"]

    found = home.json("redact", "--scan")
    assert {each["table"] for each in found["findings"]} == {"memories", "revisions", "turns"}
    assert backup in found["backups"]
    assert KEY not in json.dumps(found) + str(home.mem("redact", "--scan"))
    assert KEY in mem.show(saved.id).text

    assert home.json("redact", "--scan", "--remove") == found | {"removed": True}
    assert KEY.lower().encode() not in on_disk(home.db).lower()
    assert mem.show(saved.id).text == "Deploy with [redacted] and postgres://app:[redacted]@db/shop"
    assert mem.show(harmless.id).text == "The walrus password is hashed"
    assert home.json("redact", "--scan") == {"findings": [], "backups": [], "indexes": [], "removed": False}


@pytest.mark.parametrize("arguments", [(), ("--scan", LEAK), ("--remove", LEAK)])
def test_it_takes_a_string_or_a_scan(home, arguments):
    home.mem("redact", *arguments, status=2)


def test_it_reaches_the_server_and_other_clients_without_being_sent(home, mem, server, tmp_path, monkeypatch):
    ClaudeLog(home).says("check").calls("cat notes").gets(f"the code is {LEAK}")
    mem.session_sync()
    mem.sync()
    laptop = Home(tmp_path / "laptop")
    with memlib.open(db=laptop.db) as other:
        other.sync()
        unsent = other.add(f"Only here: {LEAK}", scope="user")
        assert LEAK.encode() in on_disk(server.home.db)

        sent, call = [], client.Server._call
        monkeypatch.setattr(client.Server, "_call", lambda *a, **k: sent.append(str(k)) or call(*a, **k))
        mem.redact(LEAK)
        mem.sync()
        other.sync()
        assert other.show(unsent.id).text == "Only here: [redacted]"
        assert other.add(f"Again {LEAK}", scope="user").text == "Again [redacted]"
    assert sent
    assert LEAK not in str(sent)
    assert not [db for db in (home.db, server.home.db, laptop.db) if LEAK.encode() in on_disk(db)]


def test_a_removing_scan_is_repeated_by_the_server(mem, server, store_as_older_rules_did):
    with memlib.open(db=server.home.db) as theirs:
        store_as_older_rules_did(lambda: theirs.ask(f"Who has {KEY}?"))  # its log is not synced
    mem.sync()
    assert KEY.encode() in on_disk(server.home.db)
    mem.redact_scan(remove=True)
    mem.sync()
    assert KEY.encode() not in on_disk(server.home.db)


@pytest.mark.parametrize("ban", [None, ["00", "00", "ab", 8], ["00" * 16, "00" * 16, "", 8], ["0" * 32] * 4])
def test_a_damaged_ban_from_another_store_is_refused(home, ban):
    with closing(workspace_in()) as workspace, pytest.raises(InvalidInputError, match="damaged"):
        redactions.receive(workspace.db, {"bans": [ban], "scans": []})
