"""After `mem setup`, the real clients list the skills, and a slash command's text reaches the model."""

import json

from clients.conversation import Conversation
from clients.terminals import play
from memlib.hosts import assets
from support.home import read_jsonl

TYPED = "quartz-needs-a-token"


def type_command(home, client, name, text):
    if client.host != "opencode":
        return client.talk(f"{'$' if client.host == 'codex' else '/'}{name} {text}")
    # `opencode run` does not expand a slash. 1.x has an option for it; 2.x needs its screen.
    if client.name == "opencode1":
        arguments = [*client.arguments(None), "--command", name]
        client.arguments = lambda _: arguments
        return client.talk(text)
    # A prompt given at the start may be sent before the commands are loaded, so wait until this one is offered.
    scene = f"""open {client.name} ''
shows 'Ask anything'
tmux send-keys -l '/{name[:-1]}'; shows '/{name}'
tmux send-keys -l '{name[-1]} {text}'; shows '{text}'
tmux send-keys Enter; told {text}; idle opencode"""
    play(home, [client], scene, {"text": "Saved."})
    log = read_jsonl((home.root / "requests.jsonl").read_text())
    return Conversation("", [], [json.dumps(entry["body"]) for entry in log if entry["turn"]])


def test_skills_are_listed_once_and_a_command_reaches_the_model(home, client):
    """With every host set up, since they read each other's folders."""
    home.mem("setup", "claude", "codex", "opencode", "cursor", "--skills", "all")
    commands = {command.name: command for command in assets.commands()}

    talk = type_command(home, client, "mem-save", TYPED)

    for skill in assets.skills("all"):
        description = skill.files["SKILL.md"].partition("description:")[2].partition("\n")[0].strip(' "')
        entry = f"{skill.name}/SKILL.md" if client.host == "codex" else description[:40]
        assert talk.times_told(entry, request=0) == 1, skill.name
    for part in commands["save"].body.split(assets.ARGUMENTS):
        assert talk.times_told(part.strip(), request=0)
    assert talk.times_told(TYPED, request=0)
    # The other commands cost no context.
    assert not talk.times_told(commands["defrag"].description, request=0)
    assert not talk.times_told("mem-defrag/SKILL.md", request=0)
