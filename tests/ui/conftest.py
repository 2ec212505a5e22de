import pytest
from playwright.sync_api import expect

from support.browser import chromium, serving, visiting

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")  # Playwright's event loop must be gone before other tests run theirs
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser")) as launched:
        yield launched


@pytest.fixture
def address(home):
    with serving(home) as printed:
        yield printed


@pytest.fixture
def page(browser, address):
    with visiting(browser, address) as opened:
        yield opened
