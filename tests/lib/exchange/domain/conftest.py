from types import SimpleNamespace

import pytest

from support.rule_services import TOKEN, Services


@pytest.fixture(autouse=True)
def services(home, monkeypatch):
    """No test here can reach the real services: the user's settings point at loopback."""
    services = Services()
    home.data.mkdir(exist_ok=True)
    (home.data / "config.toml").write_text(
        f'[domain]\nnotion_url = "{services.url}/v1"\nasana_url = "{services.url}/api/1.0/"\n'
    )
    for name in ("NOTION_TOKEN", "ASANA_TOKEN"):
        home.env[name] = TOKEN
        monkeypatch.setenv(name, TOKEN)
    yield services
    services.close()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr("memlib.exchange.domain.service.time", SimpleNamespace(sleep=pauses.append))
    return pauses
