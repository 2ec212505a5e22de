"""A rule in a prompt, or typed in rejecting a call, brings the request to save it to each real client's model."""

import pytest

from clients.terminals import play
from memlib.app.hooks.correction_reply import SAVE

RULE = "no, we use pnpm here"
ASKED = "told 'in rejecting a call may state a rule'"
# It answers OpenCode's question as its screen would.
REJECTER = f"""const answer = {{ reply: "reject", decision: "reject", message: "{RULE}" }}
async function listen(ctx) {{
  for await (const {{ type, data }} of ctx.event.subscribe()) {{
    if (type !== "permission.asked") continue
    ctx.permission.reply({{ sessionID: data.sessionID, requestID: data.id, ...answer }})
  }}
}}
export default {{
  id: "rejecter",
  server: async ({{ client }}) => ({{
    event: async ({{ event: {{ type, properties }} }}) =>
      type === "permission.asked" &&
      client._client.post({{ url: `/permission/${{properties.id}}/reply`, body: answer }}),
  }}),
  setup: (ctx) => void (ctx.session && listen(ctx)),
}}
"""


def test_a_rule_in_a_prompt(home, client):
    home.mem("setup", client.host)
    assert client.talk(RULE).times_told(SAVE) == 1


@pytest.mark.parametrize("client", ["claude"], indirect=True)
def test_a_rule_typed_in_a_dialog(home, client):
    home.mem("setup", client.host, "--global")
    scene = f"""open claude hello
shows 'Do you want to proceed'
for keys in Up Tab '{RULE}' Enter; do sleep 0.5; tmux send-keys "$keys"; done
{ASKED}"""
    # The client writes its transcript a moment late, and the mock answers sooner than any model.
    play(home, [client], scene, client.shell("touch asked"), client.shell("sleep 1"))
    assert not (home.repo / "asked").exists()


@pytest.mark.parametrize("client", ["opencode1", "opencode2"], indirect=True)
def test_a_rule_given_as_feedback(home, client):
    home.mem("setup", client.host, "--global")
    (home.repo / ".opencode/plugins").mkdir(parents=True)
    (home.repo / ".opencode/plugins/rejecter.js").write_text(REJECTER)
    (home.repo / "opencode.json").write_text('{"permission": {"bash": {"touch *": "ask"}}}')
    play(
        home, [client], f"open {client.name} hello\n{ASKED}", client.shell("touch asked"), client.shell("ls")
    )
    assert not (home.repo / "asked").exists()
