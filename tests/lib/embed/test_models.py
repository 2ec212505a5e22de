import ctypes
import gc
import hashlib
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from memlib.base import programs
from memlib.embed import bindings, catalog
from memlib.embed.bindings import library
from memlib.embed.llama import Encoder
from memlib.embed.model import prefixes_for
from support.home import MINILM, MODEL_PATHS, MODELS, jsonl, texts
from support.hub import Hub
from support.tiny_model import write_tiny_bert, write_tiny_gguf

FLEET = "The automobile fleet is insured until March"
QUESTION = "when does our car coverage expire?"
# `mem`, with the pin moved to a file that the test can serve.
REPINNED = """
import sys
from memlib.embed import catalog
catalog.BGE = catalog.BGE._replace(size=int(sys.argv.pop(1)), sha256=sys.argv.pop(1))
from mem_cli.main import main
main()
"""


@pytest.fixture
def hub(home):
    hub = Hub()
    home.env |= {"HF_ENDPOINT": hub.url, "MEM_MODEL_CACHE": str(home.root / "models")}
    del home.env["HF_HUB_OFFLINE"], home.env["MEM_MODEL"]
    yield hub
    hub.go_on.set()
    hub.shutdown()


@pytest.fixture
def repinned(home, hub):
    data = write_tiny_gguf(home.root / "tiny.gguf").read_bytes()
    hub.files[catalog.BGE.repository] = {catalog.BGE.file: data}
    return sys.executable, "-c", REPINNED, len(data), hashlib.sha256(data).hexdigest()


def test_a_paraphrase_is_found(mem, each_model):
    mem.add(FLEET)
    mem.add("Invoices are rounded half to even")
    assert mem.ask(QUESTION)[0].text == FLEET
    assert mem.warnings == []


def test_two_processes_download_the_pinned_file_once(home, hub, repinned):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: home.run(*repinned, "prefetch"), range(2)))
    path = f"/{catalog.BGE.repository}/resolve/{catalog.BGE.revision}/{catalog.BGE.file}"
    assert hub.requests.count(("GET", path)) == 1
    hub.requests.clear()
    for command in (["prefetch"], ["add", "note"], ["ask", "note"], ["doctor"]):
        home.run(*repinned, *command)
    assert hub.requests == []


def test_an_interrupted_download_leaves_no_model_and_can_be_repeated(home, hub, repinned):
    hub.go_on.clear()
    with home.start(*repinned, "prefetch") as process:
        assert hub.halfway.wait(60)
        process.kill()
    hub.go_on.set()
    assert home.json("model")["state"] == "missing"
    home.run(*repinned, "prefetch")
    assert home.json("model")["name"].startswith("bge-small")


def test_a_wrong_hash_leads_to_the_announced_fallback_which_other_homes_find_offline(home, hub):
    hub.files[catalog.BGE.repository] = {catalog.BGE.file: b"not the model"}
    hub.publish(MINILM, write_tiny_bert(home.root / "tiny"))
    warning = home.mem("add", "note").stderr
    assert "expected hash" in warning
    assert f"Using {MINILM} instead" in warning
    hub.requests.clear()
    status = home.json("prefetch", env={"MEM_HOME": home.root / "another"})
    assert (status["name"], status["fallback"], hub.requests) == (MINILM, True, [])


def test_with_no_model_at_all_it_warns_once_asks_no_more_and_searches_by_words(home, hub):
    assert "words alone" in home.mem("add", FLEET).stderr
    hub.requests.clear()
    found = home.mem("ask", "fleet")
    assert FLEET in found.stdout
    assert "mem prefetch" in found.stderr
    assert hub.requests == []
    assert "403" in home.error("prefetch")["message"]
    assert "mem prefetch" in home.mem("doctor", status=1).stdout


def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_are_fetched(home, hub):
    hub.publish("some/model", write_tiny_bert(home.root / "tiny"))
    hub.files["some/model"]["config.json"] = b'{"model_type": "mpnet"}'
    assert "mpnet" in home.error("model", "use", "some/model")["message"]
    assert not [path for _, path in hub.requests if path.endswith("safetensors")]
    assert home.json("model")["choice"] == "default"


def test_only_the_default_is_held_to_the_pinned_hash(home, hub, repinned):
    own = write_tiny_gguf(home.root / catalog.BGE.file)
    home.mem("model", "use", own)
    assert "damaged" not in home.mem("doctor", status=None).stdout
    shutil.copy(own, home.root / "models")
    assert "damaged" in home.mem("doctor", status=1, env={"MEM_MODEL": "default"}).stdout


def test_a_model_is_started_on_no_device_and_freed_when_dropped(home, monkeypatch):
    llama, calls = library(), {}
    watched = ["llama_model_load_from_file", "llama_init_from_model"]
    freeing = ["llama_batch_free", "llama_free", "llama_model_free"]

    def noting(name, real, *arguments):
        calls[name] = arguments[-1]
        return real(*arguments)

    gc.collect()
    for name in watched + freeing:
        monkeypatch.setattr(llama, name, partial(noting, name, getattr(llama, name)))
    encoder = Encoder(str(write_tiny_gguf(home.root / "tiny.gguf")))
    assert ctypes.c_void_p.from_address(calls["llama_model_load_from_file"].devices).value is None
    assert not calls["llama_init_from_model"].op_offload
    assert list(calls) == watched
    del encoder
    assert list(calls) == watched + freeing


@pytest.mark.parametrize(("is_program", "meanwhile"), [(True, "0"), (False, None)])
def test_metal_is_hidden_from_mem_s_own_programs_alone(monkeypatch, is_program, meanwhile):
    llama, seen = library(), []
    monkeypatch.setattr(programs, "_owns_process", is_program)
    monkeypatch.setattr(bindings, "_import_bindings_alone", lambda: llama)
    monkeypatch.setattr(llama, "llama_backend_init", lambda: seen.append(os.getenv("GGML_METAL_DEVICES")))
    library.__wrapped__()
    assert (seen, os.getenv("GGML_METAL_DEVICES")) == ([meanwhile], None)


def test_a_truncated_model_is_named_and_changes_nothing(home, models):
    whole = catalog.place_of(MINILM, MODEL_PATHS).path
    broken = home.root / "broken.gguf"
    with open(whole, "rb") as file:
        broken.write_bytes(file.read(3_000_000))
    del home.env["MEM_MODEL"]
    assert str(broken) in home.error("model", "use", broken)["message"]
    assert not (home.data / "config.toml").exists()

    home.env["MEM_MODEL"] = str(broken)
    assert "truncated" in home.mem("add", FLEET).stderr
    assert texts(home.json("ask", "fleet")) == [FLEET]
    assert "truncated" in home.error("embed")["message"]
    home.mem("doctor", status=1)


def test_another_model_never_meets_the_old_vectors(home, models):
    (home.root / "models").mkdir()
    for path in MODELS.iterdir():
        if "MiniLM-L6" in path.name or path.suffix == ".calibration":
            shutil.copy(path, home.root / "models")
    home.env["MEM_MODEL_CACHE"] = str(home.root / "models")
    del home.env["MEM_MODEL"]
    wide = write_tiny_gguf(home.root / "wide.gguf", 768)
    home.mem("model", "use", wide)
    home.mem(
        "import", "-", stdin=jsonl({"text": f"old note{number} " + "filler " * 80} for number in range(10))
    )
    assert home.json("embed") == {"embedded": 10, "pending": 0}

    wide.unlink()
    assert f"{MINILM} takes over" in home.mem("add", FLEET).stderr
    assert home.json("model")["pending"] > 0
    assert home.json("ask", "note0")[0]["text"].startswith("old note0")
    assert home.json("embed")["pending"] == 0
    assert home.json("ask", QUESTION)[0]["text"] == FLEET


def test_a_long_text_is_chunked_not_cut(home, mem, minilm):
    long = (
        "The build uses make. " * 1500
        + FLEET
        + ". The vans and trucks are on that policy. " * 12
        + "quillwort"
    )
    saved = mem.add(long)
    mem.add("A short note on compilers")
    assert mem.embed().pending == 0
    assert home.json("stats")["jobs_waiting"] == 0
    assert mem.show(saved.id).text == long
    assert mem.search("quillwort")[0].id == mem.ask("car coverage")[0].id == saved.id


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"junk" * 9000)])
def test_the_vector_cache_can_be_lost(home, mem, minilm, harm):
    mem.add(FLEET)
    harm(next((home.data / "cache/vectors").glob("*.db")))
    assert texts(mem.ask(QUESTION)) == [FLEET]


def test_each_family_gets_its_prefixes():
    assert prefixes_for(catalog.BGE.file)[0].startswith("Represent this sentence")
    assert prefixes_for("intfloat/e5-small-v2") == ("query: ", "passage: ")
    assert prefixes_for(MINILM) == ("", "")


def test_a_program_can_still_import_all_of_llama_cpp(home, minilm):
    script = "import memlib; memlib.open().add('note'); import llama_cpp; print(llama_cpp.Llama.__name__)"
    assert home.run(sys.executable, "-c", script).stdout == "Llama\n"
