import fcntl

import gguf
import numpy as np
import pytest

from memlib import MemError
from memlib.llm import local
from memlib.llm.settings import Llm
from memlib.upkeep.distill.excerpts import Excerpt
from memlib.upkeep.distill.prompt import read_reply, reply_schema
from support.distilling import PNPM, Endpoint, capture, configure, note, reply, stand_in
from support.home import texts, wait_until

KEY = "made-up-key"


@pytest.fixture
def endpoint(home):
    capture(home)
    with Endpoint() as server:
        server.answers = [reply(note())]
        yield server


def test_anthropic(home, endpoint):
    configure(home, provider="anthropic", url=f"{endpoint.url}/v1/")
    done = home.json("distill", env={"ANTHROPIC_API_KEY": KEY})
    assert (texts(done["memories"]), done["tokens"]) == ([PNPM], 3000)
    [(path, headers, body)] = endpoint.requests
    assert (path, headers["x-api-key"], headers["anthropic-version"]) == ("/v1/messages", KEY, "2023-06-01")
    assert (body["model"], body["max_tokens"]) == ("claude-haiku-4-5", 2000)


def test_openai_with_a_model_that_refuses_the_older_limit(home, endpoint):
    configure(home, provider="openai", url=f"{endpoint.url}/v1", model="small", key_variable="OWN_KEY")
    assert "no key" in home.error("distill", env={"OPENAI_API_KEY": "another"})["message"]
    endpoint.answers.insert(0, (400, {"error": {"message": "Use 'max_completion_tokens' instead."}}))
    assert texts(home.json("distill", env={"OWN_KEY": KEY})["memories"]) == [PNPM]
    path, headers, body = endpoint.requests[1]
    assert (path, headers["Authorization"], body["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "small",
    )
    assert set(body) == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((401, {"error": f"{KEY} is wrong"}), "Check the key in OPENAI_API_KEY"),
        ((429, {}), "Try again later"),
        ((200, {"choices": []}), "not in the openai format"),
    ],
)
def test_a_refusal_names_its_cure_costs_nothing_and_stores_no_key(home, endpoint, answer, words):
    configure(home, provider="openai", url=endpoint.url)
    endpoint.answers = [answer]
    assert words in home.mem("distill", env={"OPENAI_API_KEY": KEY}, status=1).stderr
    stats = home.json("stats")
    assert (stats["llm_tokens_today"], stats["jobs_failed"]) == (0, 1)
    assert KEY.encode() not in home.bytes_on_disk()


@pytest.mark.parametrize(
    ("provider", "words"),
    [("anthropic", "ANTHROPIC_API_KEY"), ("local", "no model file"), ("gpt", "not a provider")],
)
def test_doctor_says_what_a_provider_lacks(home, provider, words):
    configure(home, provider=provider)
    assert words in home.mem("doctor", status=1).stdout


def test_a_client_that_hangs_is_ended_with_its_children(home):
    capture(home)
    configure(home, provider="claude", timeout=2)
    lock = home.root / "held"
    holds = f"import fcntl; held = open({str(lock)!r}, 'w'); fcntl.flock(held, fcntl.LOCK_EX)"
    stand_in(home, "claude", f"{holds}; os.fork(); time.sleep(100)")
    assert "no answer in 2 seconds" in home.error("distill")["message"]

    def is_free():
        with lock.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True

    wait_until(is_free, 10)


def write_tiny_decoder(path, width=32):
    """A real Llama of one layer with random weights, whose tokens are ASCII characters."""
    pieces = ["<unk>", "<s>", "</s>", "▁", *map(chr, range(33, 127)), "<0x0A>"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(16384)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(pieces)
    writer.add_token_types([2, 3, 3, *[1] * (len(pieces) - 4), 6])
    square = "attn_q attn_k attn_v attn_output ffn_gate ffn_up ffn_down".split()
    shapes = {f"blk.0.{name}": (width, width) for name in square} | {"token_embd": (len(pieces), width)}
    shapes |= dict.fromkeys(["blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"], (width,))
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random.normal(0, 0.1, shape).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return str(path)


def test_even_a_random_local_model_is_held_to_the_form_of_a_reply(home):
    llm = Llm("local", write_tiny_decoder(home.root / "tiny.gguf"), "", "", 60, 0)
    excerpt = Excerpt(["a turn"], [], 1, False)
    schema = reply_schema(excerpt, [])
    schema["properties"]["memories"] |= {"minItems": 1, "maxItems": 1}  # or it could ramble past the limit
    answer = local.ask(llm, "Distil this.", schema)
    assert read_reply(answer.text, excerpt, []).notes[0].turns == ["a turn"]
    assert answer.tokens > len(answer.text) / 2
    with pytest.raises(MemError, match="did not finish"):
        local.ask(llm._replace(timeout=0), "Distil this.", schema)


def test_a_file_that_is_no_model_is_reported(home):
    capture(home)
    (home.root / "junk.gguf").write_text("junk")
    configure(home, provider="local", model="~/junk.gguf")
    assert "cannot run" in home.error("distill")["message"]
