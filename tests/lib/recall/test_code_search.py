import sys
from contextlib import closing

import pytest

import memlib
from memlib.app.tools.memory import TOOLS
from memlib.embed.vectors import keys_in_collections
from support.home import read_jsonl, wait_until, workspace_in

FILES = {
    "shop/billing.py": (
        "class Invoice:\n"
        "    def refundPayment(self, amount):\n"
        '        """Give the customer their money back."""\n'
        "        return self.ledger.reverse(amount)\n"
    ),
    "shop/views.py": "def undo(invoice):\n    invoice.refundPayment(1)\n    invoice.refundPayment(2)\n",
    "shop/pictures.py": 'def shrink(image):\n    """Resize a photo to a thumbnail."""\n    return image.scale(0.1)\n',
    "tests/test_billing.py": "def test_refund_payment():\n    assert refund(payment), 'refund payment'\n",
    "shop/settings.toml": "# The size of images, in a file that has no card\n",
    "README.md": "# Shop\n\nIntro.\n\n## Deploying\n\nRun the zeppelin script.\n",
}


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


@pytest.fixture(autouse=True)
def project(home):
    write(home.repo, FILES)


def paths(hits):
    return [hit.path for hit in hits]


def test_a_definition_comes_before_its_uses(home):
    hit = home.json("ask", "--in", "code", "refundPayment", cwd=home.repo / "tests")[0]
    assert (hit["type"], hit["id"], hit["path"], hit["line"], hit["symbol"]) == (
        "code",
        "shop/billing.py:2",
        "shop/billing.py",
        2,
        "shop/billing.py::Invoice.refundPayment",
    )
    assert "ledger.reverse" in hit["text"]


@pytest.mark.parametrize("query", ["class Invoice", "Invoice class", "Where is `Invoice` defined?"])
def test_a_name_may_be_asked_for_in_a_few_words(home, mem, query):
    chatter = 'def invoice_class():\n    """Where the Invoice class is defined."""\n'
    write(home.repo, {"shop/invoice.py": chatter})
    assert mem.ask(query, sources="code")[0].symbol == "shop/billing.py::Invoice"


def test_plain_english_is_not_taken_for_a_name(home, mem):
    write(home.repo, {"shop/web.py": "def content():\n    pass\n\ndef annotations():\n    pass\n"})
    for query in ("content type", "type annotations"):
        assert "definition" not in mem.ask(query, sources="code")[0].explain


@pytest.mark.parametrize(
    "query", ["views.py", "./shop/views.py", "shop\\views.py", "what is in shop/views.py?"]
)
def test_a_file_is_found_by_its_path(home, mem, query):
    mentions = "def views():\n    return 'shop/views.py', 'shop/views.py'\n"
    write(home.repo, {"shop/previews.py": mentions, "shop/old/shop/views.py": "size = 1\n"})
    assert paths(mem.ask(query, sources="code"))[0] == "shop/views.py"


def test_an_explanation_keeps_the_fields_of_the_first_release(mem):
    assert mem.ask("refundPayment", sources="code")[0].explain["use"] == 0


def test_words_that_the_code_never_uses_do_not_hide_weaker_matches(mem):
    found = paths(mem.ask("ledger customer thumbnail bookkeeping practice", sources="code"))
    assert found == ["shop/billing.py", "shop/pictures.py"]


def test_a_pasted_message_leads_to_where_it_is_raised(home, mem):
    raised = "def check(order):\n    raise ValueError('the coupon is not valid for this order')\n"
    write(
        home.repo, {"shop/cart.py": raised, "shop/offers.py": "def coupon(order):\n    return order.valid\n"}
    )
    assert paths(mem.ask("coupon is not valid for this order", sources="code"))[0] == "shop/cart.py"


def test_tests_come_last_unless_asked_for(mem):
    assert paths(mem.ask("refund payment", sources="code"))[-1] == "tests/test_billing.py"
    assert paths(mem.ask("tests of refund payment", sources="code"))[0] == "tests/test_billing.py"


def test_one_file_does_not_fill_the_list(home, mem):
    many = "".join(f"def step{number}():\n    return quota, quota\n" for number in range(8))
    write(home.repo, {"shop/a.py": many, "shop/b.py": "def other():\n    return quota + more + words\n"})
    assert "shop/b.py" in paths(mem.ask("quota", sources="code", limit=3))


@pytest.mark.parametrize(
    ("query", "regex"), [("zeppelin", False), ("zepelin", False), ("eppeli", False), ("z.p+el", True)]
)
def test_search_finds_prose_by_word_typo_substring_and_pattern(mem, query, regex):
    [hit] = mem.search(query, sources="code", regex=regex)
    assert isinstance(hit, memlib.CodeHit)
    assert (hit.id, hit.symbol) == ("README.md:5", "README.md")


def test_a_default_search_uses_an_index_but_builds_none(home, mem):
    assert mem.ask("zeppelin") == []
    home.mem("index")
    assert paths(mem.ask("zeppelin")) == ["README.md"]
    assert mem.ask("zeppelin", scope="user") == mem.ask("zeppelin", kind="fact") == []


def test_edits_and_deletions_are_seen(home, mem):
    assert mem.search("zeppelin", sources="code")
    (home.repo / "README.md").unlink()
    write(home.repo, {"shop/air.py": "def fly():\n    return 'zeppelin'\n"})
    assert paths(mem.search("zeppelin", sources="code")) == ["shop/air.py"]


def test_code_does_not_bury_a_memory(home, mem):
    write(home.repo, {f"shop/m{number}.py": "def f():\n    return refund(policy)\n" for number in range(20)})
    home.mem("index")
    mem.add("Our policy was set by the finance team")
    assert "memory" in [hit.type for hit in mem.ask("refund policy", limit=5)]
    text = home.mem("ask", "refund policy", "--explain").stdout
    assert "finance team" in text
    assert "function f\n  def f(): return refund(policy)" in text


def test_a_secret_in_a_source_file_is_neither_shown_nor_found(home, mem):
    token = "ghp_" + "a1B2" * 9
    write(home.repo, {"shop/hub.py": f"def connect():\n    return login('{token}')\n"})
    assert "login('[redacted]')" in mem.ask("connect", sources="code")[0].text
    assert mem.search("ghp_a1", sources="code", regex=True) == []


def test_recall_gives_code(home):
    [recall] = [tool for tool in TOOLS if tool.name == "recall"]
    text = recall.run(workspace_in(home.repo), query="refundPayment", **{"in": ["code"]})
    assert "- [shop/billing.py:2] (method Invoice.refundPayment) def refundPayment" in text
    [show] = [tool for tool in TOOLS if tool.name == "show"]
    assert "\n        return self.ledger.reverse" in show.run(
        workspace_in(home.repo), ids=["shop/billing.py:2"]
    )


def test_asking_memories_loads_nothing_for_code(home):
    home.mem("index")
    script = "import memlib, sys; memlib.open().ask('refund', sources='memories'); print(*sys.modules)"
    loaded = home.run(sys.executable, "-c", script).stdout.split()
    assert not {"memlib.code.index.access", "memlib.recall.code_search"} & set(loaded)


def test_meaning_in_a_home_where_nothing_was_saved(home, minilm):
    home.mem("index")
    worked = home.json("embed")
    assert worked["embedded"] > 0 == worked["pending"]
    done = home.mem(
        "ask", "--batch", "--in", "code", stdin="make images smaller in size\nvolcanic geology of Iceland\n"
    )
    found, unrelated = read_jsonl(done.stdout)
    assert (found["hits"][0]["path"], unrelated["hits"], done.stderr) == ("shop/pictures.py", [], "")


def test_words_serve_until_the_worker_has_embedded_a_backlog(home, minilm):
    write(home.repo, {"shop/many.py": "".join(f"def f{number}():\n    pass\n" for number in range(50))})
    done = home.mem("ask", "--in", "code", "zeppelin")
    assert "README.md:5" in done.stdout
    assert "pieces of code can only be found by words" in done.stderr
    home.background_jobs(True)  # only now, or the worker could finish before the warning
    home.mem("ask", "--in", "code", "zeppelin")
    wait_until(lambda: home.json("model")["pending"] == 0)


def test_a_second_worktree_embeds_only_what_differs(home, minilm, mem, monkeypatch):
    from memlib.embed.model import Model

    write(home.repo, {"shop/many.py": "".join(f"def f{number}():\n    pass\n" for number in range(50))})
    home.git("add", ".")
    home.git("commit", "-qm", "Start")
    home.git("worktree", "add", "-q", home.root / "second")
    write(home.root / "second", {"shop/views.py": FILES["shop/views.py"] + "def _redo():\n    pass\n"})
    home.mem("index")
    mem.embed()
    embedded, embed = [], Model.embed_passages
    monkeypatch.setattr(
        Model, "embed_passages", lambda self, texts: embedded.extend(texts) or embed(self, texts)
    )
    with memlib.open(cwd=home.root / "second") as second:
        assert paths(second.ask("reimburse a buyer", sources="code"))[0] == "shop/billing.py"
        assert second.warnings == []
    assert embedded == ["shop views: redo."]


def write_functions(home, name):
    write(home.repo, {f"shop/{name}.py": "".join(f"def f{number}():\n    pass\n" for number in range(50))})


def embedded_code(home):
    with closing(workspace_in(home.repo)) as workspace:
        return len(keys_in_collections(workspace, "code "))


def test_code_is_not_embedded_unasked(home, minilm):
    write_functions(home, "many")
    home.mem("index")
    done = home.mem("ask", "zeppelin")
    home.mem("worker")
    assert "README.md:5" in done.stdout
    assert (done.stderr, embedded_code(home), home.json("model")["pending"]) == ("", 0, 0)


@pytest.mark.parametrize("asking", [["embed"], ["ask", "--in", "code", "zeppelin"]])
def test_code_that_was_asked_for_is_embedded_and_kept_up(home, minilm, asking):
    write_functions(home, "many")
    home.mem("index")
    home.mem(*asking)
    home.mem("worker")
    assert (before := embedded_code(home)) > 50
    write_functions(home, "more")
    home.mem("index")
    assert home.json("model")["pending"] == 50
    home.mem("worker")
    assert embedded_code(home) == before + 50
