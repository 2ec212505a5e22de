"""`mem ui` as a server. tests/ui drives its pages in a browser."""

import signal
import socket
from contextlib import contextmanager

import apsw
import httpx
import pytest

from support.home import wait_until


@contextmanager
def running(home, *options, **more):
    with home.start("mem", "ui", "--port", 0, *options, **more) as process:
        try:
            address = process.stdout.readline().strip()
            origin = address.partition("/?")[0]
            with httpx.Client(base_url=origin, trust_env=False, timeout=30) as client:
                yield process, address, client
        finally:
            process.kill()


@pytest.fixture
def client(home):
    with running(home, "--no-open") as (_, address, client):
        client.get(address)
        client.headers["Origin"] = str(client.base_url).rstrip("/")
        yield client


def test_the_key_is_exchanged_for_a_cookie_and_the_browsers_works_once(home, mem):
    mem.add("A private note")
    opener, opened = home.root / "browser", home.root / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    opener.chmod(0o755)
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with running(home, env={"BROWSER": opener}, **interruptible) as (process, address, client):
        assert address.startswith("http://127.0.0.1:")
        for path in ("/memories", "/memories?key=wrong", "/memories?key=é", "/nowhere"):
            refused = client.get(path)
            assert (refused.status_code, "private" in refused.text) == (401, False)
        wait_until(opened.exists)
        once = opened.read_text().strip()
        cookie = client.get(once).headers["set-cookie"]
        assert "HttpOnly" in cookie
        assert "SameSite=strict" in cookie
        page = client.get("/memories")
        assert "A private note" in page.text
        assert "default-src 'none'" in page.headers["content-security-policy"]
        client.cookies.clear()
        assert [client.get(each).status_code for each in (once, address, address)] == [401, 303, 303]
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
        assert process.returncode == 0


def test_only_its_own_page_can_change_anything(mem, client):
    saved = mem.add("A private note")
    form = {"id": f"{saved.id}:{saved.revision}", "action": "forget", "back": "//example.com/\\x"}
    for headers in (
        {"Host": "example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.get("/memories", headers=headers).status_code == 403
        assert client.post("/memories/change", data=form, headers=headers).status_code == 403
    unsigned = client.build_request("POST", "/memories/change", data=form)
    del unsigned.headers["Origin"]
    assert client.send(unsigned).status_code == 403
    assert client.get("/memories/change", params=form).is_client_error
    assert client.post("/memories/change", content=iter([b"of no stated size"])).status_code == 413
    assert mem.show(saved.id).state == "active"
    assert client.post("/memories/change", data=form).headers["location"].startswith("/x?")
    assert mem.show(saved.id).state == "forgotten"


def test_a_bad_address_and_a_locked_store_are_explained(home, mem, client):
    mem.add("A note")
    for path, status, message in (
        ("/nowhere", 404, "no page at this address"),
        ("/static/%2e%2e/guard.py", 404, "no page at this address"),
        ("/undo", 405, "for a form"),
        ("/memories/zzzzzz", 404, "no memory"),
        ("/memories?page=-1", 400, "must be a number"),
        ("/memories?kind=%00", 400, "kind"),
        ("/memories?scope=/etc", 404, "no such repository"),
        ("/review/x", 400, "no item of the review"),
    ):
        answer = client.get(path)
        assert (answer.status_code, message in answer.text) == (status, True), path
    holder = apsw.Connection(str(home.db))
    holder.execute("BEGIN IMMEDIATE")
    assert "A note" in client.get("/memories").text
    answer = client.post("/memories/new", data={"text": "Typed with care"})
    holder.close()
    assert answer.status_code == 503
    assert "Another process is holding" in answer.text
    assert "Typed with care" in answer.text


def test_no_diff_shows_a_file_that_the_index_would_skip(home, mem, client):
    (home.repo / ".gitignore").write_text("local.py\n")
    outside = home.root / "outside.py"
    (home.repo / "link.py").symlink_to(outside)
    files = [home.repo / "local.py", home.repo / ".env", outside]
    for file in files:
        file.write_text("value = 'before'\n")
    saved = mem.add("Settings are local", about=["local.py", ".env", "link.py"])
    for file in files:
        file.write_text("value = 'unshown'\n")
    for path in (f"/memories/{saved.id}", f"/review/stale-{saved.id}-now"):
        answer = client.get(path)
        assert (answer.status_code, "unshown" in answer.text) == (200, False)


def test_a_port_in_use_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = home.mem("ui", "--no-open", "--port", port, status=1).stderr
    assert f"port {port}: Address already in use" in said
    assert "--port" in said
