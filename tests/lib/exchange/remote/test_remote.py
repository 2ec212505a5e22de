import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import memlib
from memlib.app.admin.redact import carry_out_received
from memlib.base.errors import MemError
from memlib.exchange.remote import client, round_trip
from memlib.exchange.remote.sync import sync_now
from support.home import Home, jsonl, texts, wait_until, workspace_in
from support.serving import Server

REMOTE = "https://example.com/shop/shop.git"


@pytest.fixture
def server(tmp_path, home, monkeypatch):
    home.git("remote", "add", "origin", REMOTE)
    with Server(tmp_path / "server") as started:
        started.home.git("remote", "add", "origin", REMOTE)
        for name, value in started.env.items():
            monkeypatch.setenv(name, value)
        yield started


def sync(db=None):
    with closing(workspace_in(db=db)) as workspace:
        return sync_now(workspace, carry_out_received)


def stored(db=None):
    with memlib.open(db=db) as mem:
        return sorted(texts(mem.list(all_scopes=True)))


def conversation(home, turns):
    turn = {"session": "s1", "role": "user", "time": "2024-05-01"}
    lines = jsonl(turn | {"id": str(n), "text": f"Question {n} on login"} for n in range(turns))
    home.mem("session", "import", "-", stdin=lines)


def turns_in(home):
    return [session["turns"] for session in home.json("session", "list")]


def test_memories_and_sessions_travel_between_machines_and_only_changes_are_sent(
    home, mem, server, tmp_path, monkeypatch
):
    kept, purged = mem.add("Prices are in cents"), mem.add("The old host is db1")
    conversation(home, 3)
    assert sync().pushed > 0
    laptop = Home(tmp_path / "laptop")
    laptop.git("remote", "add", "origin", REMOTE)
    sync(laptop.db)
    assert sorted(texts(laptop.json("list"))) == ["Prices are in cents", "The old host is db1"]
    assert turns_in(laptop) == [3]

    laptop.mem("edit", kept.id, "Prices are in whole cents")
    mem.purge(purged.id)
    for db in (laptop.db, home.db, laptop.db, home.db):
        sync(db)
    assert stored() == stored(laptop.db) == stored(server.home.db) == ["Prices are in whole cents"]

    sent, push = [], client.Server.push
    monkeypatch.setattr(client.Server, "push", lambda it, lines: sent.append(lines) or push(it, lines))
    mem.add("Refunds take a week")
    sync()
    assert b"Refunds" in b"".join(sent)
    assert b"on login" not in b"".join(sent)
    assert (sync().pulled, sync().pushed) == (0, 0)


def test_a_server_killed_at_each_step_of_a_sync_loses_and_duplicates_nothing(home, mem, server, monkeypatch):
    monkeypatch.setattr(round_trip, "BATCH_BYTES", 2_000)
    for number in range(12):
        mem.add(f"Shard {number} is warm")
    conversation(home, 30)
    server.home.mem("add", "Saved on the server")
    for step in ("pull", "push", "leave_receipt"):
        real = getattr(client.Server, step)

        def die_before_the_client_hears(*given, real=real, **named):
            real(*given, **named)
            server.kill()
            return real(*given, **named)

        with monkeypatch.context() as patch:
            patch.setattr(client.Server, step, die_before_the_client_hears)
            with pytest.raises(MemError, match="cannot reach"):
                sync()
        if step == "push":
            assert 1 < len(stored(server.home.db)) < 13
        server.start()
    sync()
    assert stored() == stored(server.home.db)
    assert len(stored()) == 13
    assert turns_in(server.home) == turns_in(home) == [30]


def test_a_server_killed_while_it_sends_leaves_the_client_as_it_was(home, server, monkeypatch):
    notes = jsonl({"text": f"Note {number} " + "word " * 100_000} for number in range(24))
    server.home.mem("import", "-", stdin=notes)
    pull = client.Server.pull

    class Fatal:
        def writelines(self, pieces):
            next(pieces)
            server.kill()
            list(pieces)

    with monkeypatch.context() as patch:
        patch.setattr(client.Server, "pull", lambda it, since, _, **rest: pull(it, since, Fatal(), **rest))
        with pytest.raises(MemError, match="cannot reach"):
            sync()
    assert stored() == []
    server.start()
    sync()
    assert len(stored()) == 24


def test_twenty_clients_at_once_end_up_alike(server, tmp_path):
    stores = [tmp_path / f"client{number}" / "mem.db" for number in range(20)]
    for db in stores:
        with memlib.open(db=db) as mem:
            mem.add(f"Learned by {db.parent.name}")
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(sync, stores))
        list(pool.map(sync, stores))
    for db in [*stores, server.home.db]:
        with memlib.open(db=db) as mem:
            assert len(mem.list()) == 20  # all in this one repository


def test_a_second_server_and_one_that_lost_its_store_get_everything(mem, server, tmp_path, monkeypatch):
    mem.add("Prices are in cents")
    sync()
    sync()
    server.kill()
    shutil.rmtree(server.home.data)
    server.start()
    sync()
    assert stored(server.home.db) == ["Prices are in cents"]
    with Server(tmp_path / "second") as second:
        for name, value in second.env.items():
            monkeypatch.setenv(name, value)
        sync()
        assert stored(second.home.db) == ["Prices are in cents"]


def test_conversations_can_stay_at_home_and_follow_later(home, server):
    conversation(home, 2)
    home.mem("config", "set", "remote.sessions", "false")
    sync()
    assert turns_in(server.home) == []
    home.mem("config", "unset", "remote.sessions")
    sync()
    assert turns_in(server.home) == [2]


def test_the_worker_syncs_unasked_and_catches_up_after_a_failure(home, server):
    def findings():
        report = home.mem("--json", "doctor", env=server.env, status=None).stdout
        assert server.key not in report
        return report

    server.kill()
    home.background_jobs(True)
    home.mem("add", "Saved while the server was away", env=server.env)
    wait_until(lambda: "the remote job failed" in findings())
    server.start()
    start = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(home.repo), "source": "startup"}
    home.mem("hook", "--host", "claude", stdin=json.dumps(start), env=server.env)
    wait_until(lambda: "last synced" in (report := findings()) and "job failed" not in report)
    assert stored(server.home.db) == ["Saved while the server was away"]
    assert server.key.encode() not in home.bytes_on_disk()
    assert server.key not in home.mem("config", "list", env=server.env).stdout


def test_the_users_config_names_the_server_and_a_repositorys_cannot(home, mem, server, monkeypatch):
    for name in server.env:
        monkeypatch.delenv(name)
    mem.add("Prices are in cents")
    (home.repo / ".mem").mkdir(exist_ok=True)
    (home.repo / ".mem/config.toml").write_text(
        f'[remote]\nurl = "{server.url}"\nkey_file = "{server.key_file}"\n'
    )
    assert sync() is None
    home.mem("config", "set", "remote.url", f"{server.url}/mcp/")
    home.mem("config", "set", "remote.key_file", server.key_file)
    assert sync().url == server.url
    monkeypatch.setenv("MEM_API_KEY", server.key[::-1])
    with pytest.raises(MemError, match="refused the key"):
        sync()


def test_a_silent_server_times_out_and_a_bad_address_is_explained(home, monkeypatch):
    monkeypatch.setenv("MEM_API_KEY", "k" * 32)
    home.mem("config", "set", "remote.timeout", "1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        for url, problem in [
            (f"http://{address}", "no answer in time"),
            (address, "not a server's address"),
            (f"http://me:word@{address}", "with no key in it"),
        ]:
            monkeypatch.setenv("MEM_URL", url)
            with pytest.raises(MemError, match=problem):
                sync()


def test_mem_sync_joins_the_server_and_the_files_and_sends_nothing_back(home, server, monkeypatch):
    server.home.mem("add", "Saved on the server")
    conversation(server.home, 3)
    home.mem("sync", "init", "--all")
    sent, push = [], client.Server.push
    monkeypatch.setattr(client.Server, "push", lambda it, lines: sent.append(lines) or push(it, lines))
    assert sync().pulled > 3
    assert b"Saved on" not in b"".join(sent)
    assert b'"turn"' not in b"".join(sent)
    server.home.mem("add", "Saved later")
    said = home.mem("sync", env=server.env).stdout
    assert "2 files written" in said
    assert "1 record pulled, 0 pushed" in said
    server.kill()
    assert "cannot reach" in home.mem("sync", env=server.env, status=1).stderr


@pytest.mark.parametrize("command", [["search", "cents"], ["list"]])
def test_a_new_client_says_that_it_has_not_synced_and_syncs(home, server, command):
    server.home.mem("add", "Prices are in cents")
    first = home.mem(*command, env=server.env)
    assert "has not synced" in first.stderr
    assert "Prices are in cents" in first.stdout
    assert home.mem("search", "quillwort", env=server.env).stderr == "Nothing found.\n"


def test_a_new_client_whose_server_is_down_still_answers(home, server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        said = home.mem(
            "search", "cents", env=server.env | {"MEM_URL": f"http://127.0.0.1:{unused.getsockname()[1]}"}
        )
    assert "has not synced" in said.stderr
    assert "could not sync" in said.stderr
