import os
import time

import pytest
from hypothesis import HealthCheck, settings

import memlib
from support.home import E5, MINILM, Home

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=80,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than xdist would start, as tests spend part of their time waiting."""
    return (yield) + 1


@pytest.hookimpl(tryfirst=True)  # before `-m "not network"` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if "models" in item.fixturenames:
            item.add_marker("network")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test, in this process too, sees only a throwaway home. It has no model unless it asks for one."""
    home = Home(tmp_path)
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home.repo)
    time.tzset()
    return home


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A model that cannot be had fails the tests."""
    fetcher = Home(tmp_path_factory.mktemp("prefetch"))
    for name in (MINILM, E5):
        fetcher.prefetch(name)


@pytest.fixture
def use_model(models, home, monkeypatch):
    def use(name=MINILM):
        home.env["MEM_MODEL"] = str(name)
        monkeypatch.setenv("MEM_MODEL", str(name))

    return use


@pytest.fixture
def minilm(use_model):
    use_model(MINILM)


@pytest.fixture(params=[MINILM, E5], ids=["minilm", "e5"])
def each_model(request, use_model):
    use_model(request.param)


@pytest.fixture
def mem(home):
    with memlib.open(cwd=home.repo) as opened:
        yield opened
