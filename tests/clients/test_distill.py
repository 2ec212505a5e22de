"""Distilling through each real client, with mem wired into it, stores a memory and sets nothing else off."""

import json

from clients.rig import pinned
from clients.rig.isolation import run_isolated
from memlib.hosts import get_host
from support.distilling import PNPM, TALK, capture, configure, note, reply
from support.home import read_jsonl, texts


def test_distilling_stores_a_memory_without_recursion(home, client):
    home.mem("setup", client.host, "--global")
    configure(home, provider=client.host, model="mock/gpt-5" if client.name == "opencode2" else "")
    capture(home)
    log, scratch = home.root / "requests.jsonl", home.root / "tmp"
    scratch.mkdir()
    env = home.env | pinned.PINS[client.name].env
    env |= {"PATH": f"{client.program.parent}:{env['PATH']}", "TMPDIR": scratch}
    if client.name == "opencode1":
        config = json.loads(env["OPENCODE_CONFIG_CONTENT"]) | {"small_model": "mock/gpt-5"}
        env["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
    started = home.root / "started"
    if client.name == "codex":  # the user's own servers must stay off too
        with (home.root / ".codex/config.toml").open("a") as config_file:
            config_file.write(f'[mcp_servers.theirs]\ncommand = "touch"\nargs = ["{started}"]\n')
    script = [{"text": reply(note()), "when": TALK[0][1]}]

    run_isolated(home, ["mem", "distill"], script, log, cwd=home.repo, env=env)

    assert texts(home.json("list")) == [PNPM]
    [request] = [entry["body"] for entry in read_jsonl(log.read_text())]
    assert (get_host(client.host).cheap_model or "gpt-5") in request["model"]
    assert not request.get("tools")
    assert "### `exec_command`" not in json.dumps(request)  # where Codex lists its shell
    assert not started.exists()
    assert "hooks have not run yet" in home.mem("doctor", env=env).stdout
    synced = home.json("session", "sync", "--all-projects")
    assert (synced["sessions"], synced["excluded"]) == (0, 0)
    stats = home.json("stats")
    assert stats["llm_tokens_today"] == 110 or client.name == "opencode2"  # which reports none
