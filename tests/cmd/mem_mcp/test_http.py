import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from support.home import jsonl, texts
from support.serving import Server

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
# Runs mem, and notes each program that it starts and each file that it opens in its working folder.
WATCHED = """
import os, sys
def note(event, arguments):
    opened = event in ("open", "os.listdir", "os.scandir") and os.getcwd() in str(arguments[0])
    if opened or event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"):
        print("TOUCHED", event, arguments[:2], file=sys.stderr, flush=True)
from memlib.app.server import http
serve = http.serve
http.serve = lambda *given: (sys.addaudithook(note), serve(*given))
from mem_cli.main import main
main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options = ("--allow-origin", "https://app.example.com", "--max-body", "2")
    with Server(
        tmp_path_factory.mktemp("server"), *options, program=(sys.executable, "-P", "-c", WATCHED)
    ) as it:
        (it.home.repo / "billing.py").write_text("def charge():\n    return 'only on the server'\n")
        it.home.mem("add", "Charges are rounded in billing.py", "--about", "billing.py::charge", "--pin")
        it.home.mem("index")
        yield it


def test_the_official_client_saves_and_finds(server):
    assert server.url.startswith("http://127.0.0.1:")
    with server.connect() as client:
        names = {tool["name"] for tool in client.tools()}
        assert names == set("recall show remember revise forget feedback brief session facts".split())
        assert "Give the `scope`" in client.call("remember", text="Deploys wait for Monday", fails=True)
        saved = client.call("remember", text="Deploys wait for Monday", scope="repo:project")
        id = saved.partition("[")[2].partition("]")[0]
        client.call("revise", id=id, text="Deploys wait for Tuesday")
        client.call("feedback", id=id, signal="up")
        assert "Tuesday" in client.call("recall", query="deploys")
        assert "Tuesday" in client.call("show", ids=[id])
        assert "Deploys wait for Tuesday" in texts(server.home.json("list"))
        client.call("forget", id=id)
        assert "Tuesday" not in client.call("recall", query="deploys")

        client.call("facts", action="add", subject="api", predicate="owner", object="payments", scope="user")
        assert "payments" in client.call("facts", action="query", subject="api")
        turn = {
            "session": "s1",
            "id": "1",
            "role": "user",
            "time": "2024-05-01",
            "text": "Why is login slow?",
        }
        server.home.mem("session", "import", "-", stdin=jsonl([turn]))
        assert "s1" in client.call("session", action="list")
        assert "login slow" in client.call("session", action="transcript", id="s1")
        assert "login slow" in client.call("session", action="search", query="login")
        client.call("session", action="handoff", goal="Speed up login", next=["Profile it"])
        brief = client.call("brief")
        assert "Charges are rounded" in brief
        assert "Speed up login" in brief


def test_nothing_runs_a_command_or_reads_the_servers_files(home, server):
    repo = str(server.home.repo)
    with server.connect() as client:
        for tool, arguments in [
            ("recall", {"query": "charge", "in": ["code"]}),
            ("recall", {"query": "charge", "in": ["memories,code"]}),
            ("recall", {"query": "charge", "scope": [repo]}),
            ("show", {"ids": ["billing.py:1"]}),
            ("remember", {"text": "A note", "scope": repo}),
            ("facts", {"action": "query", "subject": "api", "scope": repo}),
            ("session", {"action": "focus", "scope": repo}),
            ("session", {"action": "save"}),
            ("session", {"action": "search", "query": "a", "regex": True}),
        ]:
            client.call(tool, fails=True, **arguments)
        for tool in ("watch", "config", "code", "hook"):
            with pytest.raises(Exception, match="there is no tool"):
                client.call(tool)
        client.call("remember", text="See billing.py", about=[f"{repo}/billing.py"], scope="repo:project")
        client.call("revise", id=server.home.json("list")[0]["id"])
        client.call("brief")
        assert "only on the server" not in client.call("recall", query="charge billing", all_scopes=True)
    home.mem("add", "From another machine", "--about", f"{repo}/billing.py", env=server.env)
    home.mem("embed", env=server.env)
    assert "From another machine" in texts(server.home.json("list", "--all-scopes"))
    assert "TOUCHED" not in server.log.read_text()


@pytest.mark.parametrize("path", ["mcp", "sync/v1/changes", "sync/v1/records"])
def test_a_request_needs_the_key_an_allowed_origin_and_a_modest_size(server, path):
    def status(headers, **body):
        return httpx.post(
            f"{server.url}/{path}", headers=ACCEPT | headers, **body or {"json": LIST}
        ).status_code

    assert status({}) == 401
    assert status({"Authorization": f"Bearer {server.key[:-1]}"}) == 401
    assert status({"Authorization": f"Basic {server.key}"}) == 401
    assert status(server.headers | {"Origin": "https://other.example.com"}) == 403
    assert status(server.headers | {"Origin": "null"}) == 403
    assert status(server.headers, content=b" " * 2_000_001) == 413
    assert status(server.headers, content=iter([b" " * 1_000_000] * 3)) == 413
    assert status(server.headers | {"Content-Type": "application/json"}, content=b"{\xff") == 400
    assert status(server.headers | {"Content-Type": "application/json"}, content=b"{") == 400
    allowed = status(server.headers | {"Origin": "https://app.example.com"})
    assert allowed == (400 if path.endswith("records") else 200)


@pytest.mark.parametrize("path", ["mcp", "sync/v1/changes"])
def test_a_browser_may_ask_first_without_the_key_and_read_the_answers(server, path):
    url, page = f"{server.url}/{path}", {"Origin": "https://app.example.com"}
    wanted = "authorization,content-type,mcp-protocol-version"
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": wanted}

    def outcome(reply):
        return reply.status_code, reply.headers.get("Access-Control-Allow-Origin")

    preflight = httpx.options(url, headers=page | asking)
    assert outcome(preflight) == (200, page["Origin"])
    assert preflight.headers["Access-Control-Allow-Headers"] == wanted
    assert outcome(httpx.post(url, headers=ACCEPT | page | server.headers, json=LIST)) == (
        200,
        page["Origin"],
    )
    assert outcome(httpx.post(url, headers=ACCEPT | page | asking, json=LIST)) == (401, page["Origin"])
    assert outcome(httpx.options(url, headers=asking | {"Origin": "https://other.example.com"})) == (
        403,
        None,
    )
    assert outcome(httpx.options(url, headers=asking)) == (401, None)


def test_twenty_clients_save_at_once(server):
    def save(number):
        with server.connect() as client:
            client.call("remember", text=f"Shard {number} is warm", scope="space:shards")

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(save, range(20)))
    assert len(server.home.json("list", "--all", "--scope", "space:shards")) == 20


def test_it_does_not_start_without_a_sound_key_or_on_a_port_in_use(home, server):
    assert home.error("serve", "--port", "0")["code"] == "no_key"
    assert "16 or more" in home.error("serve", "--port", "0", env={"MEM_API_KEY": "short"})["message"]
    assert "cannot listen" in home.error("serve", "--port", server.port, env=server.env)["message"]
