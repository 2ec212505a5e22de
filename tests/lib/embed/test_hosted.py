from contextlib import closing

import pytest

import memlib
from memlib.app.admin.models import model_status, prefetch, use_model
from memlib.app.worker import run_slice
from memlib.base.errors import MemError
from memlib.embed import endpoint
from memlib.embed.vectors import vector_files
from memlib.store import jobs
from support.embeddings import Embeddings
from support.home import E5, jsonl, texts, workspace_in
from support.hooks import Session

FLEET = "The automobile fleet is insured until March"
INVOICES = "Invoices are rounded half to even"
QUESTION = "when does our car coverage expire?"


@pytest.fixture
def server(models, home, monkeypatch):
    del home.env["MEM_MODEL"], home.env["MEM_MODEL_CACHE"]
    monkeypatch.delenv("MEM_MODEL")
    monkeypatch.delenv("MEM_MODEL_CACHE")
    server = Embeddings()
    yield server
    server.stop()


@pytest.fixture
def workspace(server):
    with closing(workspace_in()) as opened:
        yield opened


@pytest.fixture
def hosted(server, workspace):
    use_model(workspace, server.url, name="minilm")
    with memlib.open() as mem:
        mem.add(FLEET)
        mem.add(INVOICES)
        server.requests.clear()
        yield mem


def test_a_paraphrase_is_found_and_the_key_is_never_stored(home, server):
    server.key = home.env["EMBED_KEY"] = "pa-" + "k7" * 12
    home.mem("model", "use", server.url + "/embeddings/", "--name", "voyage-3", "--key-variable", "EMBED_KEY")
    home.mem("add", FLEET)
    assert texts(home.json("ask", QUESTION)) == [FLEET]
    assert [request["input_type"] for request in server.requests[-2:]] == ["document", "query"]
    assert f"voyage-3 at {server.url}" in home.mem("model").stdout
    refused = home.mem("doctor", env={"EMBED_KEY": "stale-one"}, status=1)
    assert "Check the key in EMBED_KEY" in refused.stdout
    assert "stale-one" not in refused.stdout + refused.stderr
    assert server.key.encode() not in home.bytes_on_disk()


@pytest.mark.parametrize(
    ("url", "options", "said"),
    [
        ("http://{}/v1", {"name": ""}, "needs the name"),
        ("http://{}", {}, "ends in /v1"),
        ("http://me:hidden@{}/v1", {}, "no password"),
        ("http://{}/v1?key=hidden", {}, "no password or query"),
        ("http://{}x/v1", {}, "not valid"),
        ("{}/v1", {}, "with http://"),
        ("http://{}/v1", {"key_variable": "sk-hidden"}, "not the key"),
        ("http://{}/v1", {"key_variable": "UNSET_KEY"}, "no key in UNSET_KEY"),
    ],
)
def test_a_choice_that_does_not_work_is_not_saved(server, workspace, url, options, said):
    with pytest.raises(MemError, match=said) as raised:
        use_model(workspace, url.format(f"127.0.0.1:{server.server_port}"), **{"name": "m"} | options)
    assert "hidden" not in str(raised.value)
    assert model_status(workspace_in()).choice == "default"


@pytest.mark.parametrize(
    "reply",
    [
        (200, "<html>", {}),
        (200, {"data": []}, {}),
        (200, {"data": [{"index": at, "embedding": [None]} for at in range(2)]}, {}),
        (429, {"detail": "Slow down"}, {"Retry-After": "3600"}),
        (429, {"error": {"message": "No credit", "code": "insufficient_quota"}}, {}),
    ],
)
def test_a_useless_reply_leaves_search_to_words(hosted, server, reply):
    server.next_replies = [reply]
    assert texts(hosted.ask("invoices")) == [INVOICES]
    assert "going by words" in hosted.warnings[0]
    assert len(server.requests) == 1


def test_a_first_vector_needs_no_index(hosted, server):
    server.is_gemini = True
    assert (hosted.ask(QUESTION)[0].text, hosted.warnings) == (FLEET, [])


def test_a_backlog_fits_the_smallest_limit_with_the_known_text(hosted, home, server):
    home.mem("import", "-", stdin=jsonl({"text": f"Shelf {number} holds bolts"} for number in range(40)))
    assert hosted.embed().pending == 0
    assert max(len(request["input"]) for request in server.requests) == 32


def test_a_busy_endpoint_is_asked_again(hosted, server):
    server.next_replies = [(status, {"detail": "Busy"}, {"Retry-After": "0"}) for status in (429, 503)]
    assert hosted.ask(QUESTION)[0].text == FLEET
    assert (len(server.requests), hosted.warnings) == (3, [])


def test_a_hanging_endpoint_is_waited_for_once(hosted, server, monkeypatch):
    monkeypatch.setattr(endpoint, "HASTY", endpoint.Patience(0.2, 0))
    server.state = "hanging"
    hosted.add("Parcels leave at noon")
    server.requests.clear()
    assert texts(hosted.ask("parcels")) == ["Parcels leave at noon"]
    assert "no answer in 0.2 seconds" in hosted.warnings[0]
    assert len(server.requests) == 1


def test_the_job_outlives_a_long_outage(hosted, server, workspace):
    server.state = "down"
    hosted.add("Parcels leave at noon")
    for _ in range(jobs.MAX_ATTEMPTS):
        for job in jobs.all_jobs(workspace.db):
            jobs.reschedule(workspace.db, job, "2000-01-01T00:00:00Z")
        while run_slice(workspace):
            pass
    [job] = jobs.all_jobs(workspace.db)
    assert (job.attempts, "cannot reach" in job.error) == (jobs.MAX_ATTEMPTS, True)
    server.state = "up"
    assert hosted.ask("when are packages shipped?")[0].text == "Parcels leave at noon"
    assert run_slice(workspace)
    assert jobs.all_jobs(workspace.db) == []


def test_hooks_go_by_words_and_send_nothing(hosted, home, server):
    hosted.add("`round_invoice_total` must round half to even, or the ledger export drifts")
    server.requests.clear()
    session = Session(home)
    assert "ledger export" in session.prompt("why does round_invoice_total make the ledger export drift?")
    assert "model is missing" not in session.start("clear")
    session.send("Stop")
    assert server.requests == []


def test_a_repository_cannot_choose_an_endpoint(home, server):
    (home.repo / ".mem").mkdir()
    (home.repo / ".mem/config.toml").write_text(f'model = "{server.url}#name=minilm"\n')
    assert "a repository may not set" in home.mem("add", FLEET).stderr
    assert server.requests == []


def test_secrets_in_a_query_stay_here(hosted, server):
    token = "ghp_" + "a1B2c3" * 6
    hosted.ask(f"why is {token} refused")
    assert "refused" in str(server.requests)
    assert token.lower() not in str(server.requests).lower()


@pytest.mark.parametrize("secret", ["quince-jelly", "quinceJelly"])
def test_a_string_given_to_redact_stays_here(hosted, server, secret):
    hosted.redact(secret)
    hosted.ask(f"why is {secret} refused")
    assert "refused" in str(server.requests)
    assert "quince" not in str(server.requests)


def test_each_model_has_its_own_vectors_and_prefixes(hosted, server, workspace):
    assert use_model(workspace, server.url, name="nomic-embed-text").pending == 2
    assert [len(request["input"]) for request in server.requests] == [31, 31, 10, 31, 1, 2]
    with memlib.open() as mem:
        assert mem.embed().embedded == 2
    assert f"search_document: {FLEET}" in server.requests[-1]["input"]
    assert len(vector_files(workspace)) == 2
    assert use_model(workspace, server.url, name="minilm").pending == 0


def test_another_model_behind_the_name_is_never_mixed_in(hosted, server, workspace):
    server.model = E5  # of the same width
    assert texts(hosted.ask("invoices")) == [INVOICES]
    assert "now serves another model" in hosted.warnings[0]
    assert prefetch(workspace).pending == 2
    assert hosted.ask(QUESTION)[0].text == FLEET
