import os

import pytest

from memlib.app.tools.config import PREFERENCES
from memlib.app.tools.registry import Toolbox
from memlib.base.settings import SETTINGS


def config(action, key="", **more):
    return Toolbox(["signals"], None, None, os.environ).call(
        "config", {"action": action, "key": key, **more}, {}
    )


@pytest.fixture
def file(home):
    home.data.mkdir(exist_ok=True)
    path = home.data / "config.toml"
    path.write_text('# Mine\n[alerts]\ndone = "off"  # too chatty\n\n[gate]\nmode = "nudge"\n')
    return path


def test_a_preference_changes_and_the_comments_stay(file):
    before = file.read_text()
    assert 'alerts.done = "voice"' in config("set", "Alerts.Done", value="Voice").text
    assert file.read_text() == before.replace('"off"', '"voice"')
    assert "hooks.notices = false" in config("set", "hooks.notices", value=False).text
    assert 'alerts.done = "banner"' in config("unset", "alerts.done").text
    assert set(SETTINGS) >= PREFERENCES


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("model", "other/model"),
        ("llm.provider", "claude"),
        ("llm.url", "http://localhost"),
        ("gate.mode", "off"),
        ("gate.debt_block", 500),
        ("agents.me.gate", "off"),
        ("agent", "other"),
        ("hooks.tool", False),
        ("workflows.release.steps", "none"),
        ("capture.enabled", True),
    ],
)
def test_what_is_the_users_to_set_is_refused(file, key, value):
    before = file.read_text()
    assert "not_allowed" in config("set", key, value=value).text
    assert "not_allowed" in config("unset", key).text
    assert file.read_text() == before


def test_the_gate_tightens_and_stays_tight_even_for_an_agent_that_is_exempt(file):
    assert not config("set", "gate.mode", value="strict").is_error
    file.write_text(f'agent = "docs"\nagents.docs.gate = "off"\n{file.read_text()}')
    assert "only tighten" in config("set", "gate.mode", value="nudge").text
    assert 'mode = "strict"' in file.read_text()


def test_slips_get_a_cure(file):
    assert "Did you mean `alerts.done`" in config("get", "alert.done").text
    assert "banner, voice, both, off" in config("set", "alerts.done", value="loud").text
    assert "needs a `value`" in config("set", "alerts.done").text


def test_the_list_gives_origins_but_no_address(file):
    file.write_text(f'llm.url = "http://localhost/private"\n{file.read_text()}')
    listed = config("list").text
    assert f'alerts.done = "off" (from {file})' in listed
    assert "llm.url = (set)" in listed
    assert "localhost" not in listed
