"""A `mem ui` of the test's own, and Chromium to drive it."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")  # before a test's home replaces the PATH
# Markup, a template, Markdown that would call out, and a terminal's escape. None of it may take effect.
HOSTILE = (
    "<script>console.error('ran')</script><img src=x onerror=console.error('ran')> \"'></textarea></title>"
    " {{ 7*7 }} ![p](http://127.0.0.1:9/p.png) [l](javascript:console.error('ran')) <b id=planted>b</b>"
)
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium(home):
    assert CHROMIUM, "these tests need `chromium` on the PATH"
    with sync_playwright() as playwright:
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE, env=env)
        yield browser
        browser.close()


@contextmanager
def serving(home, **options):
    """Yields the address, with its key."""
    with home.start("mem", "ui", "--no-open", "--port", 0, **options) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield address
        finally:
            process.kill()
        errors = process.stderr.read()
        assert "Traceback" not in errors, errors


@contextmanager
def visiting(browser, address, **options):
    """A page that has been let in. It fails on a console error, which a breach of the page's policy is too.

    A test that expects an error page adds its status to `page.expected_statuses`.
    """
    origin = f"http://{urlsplit(address).netloc}"
    with browser.new_context(base_url=origin, **options) as context:
        context.set_default_timeout(20_000)
        page, problems = context.new_page(), []
        page.expected_statuses = set()

        def on_console(message):
            is_expected = any(f"status of {status} " in message.text for status in page.expected_statuses)
            if message.type == "error" and not is_expected:
                problems.append(f"{message.text} at {message.location['url']}")

        page.on("console", on_console)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda sent: sent.url.startswith(f"{origin}/") or problems.append(sent.url))
        page.goto(address)
        yield page
        assert not page.locator("#planted").count()
        assert not problems, problems
