"""The pinned clients: how to get each, and how to point it at the mock model."""

import json
import os
import platform
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.home import CACHE

PORT = 18080  # always free, since the network namespace is new
URL = f"http://127.0.0.1:{PORT}"
KEY = "dummy-key"
ARCH = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), "unsupported")

# Read before any test scrubs it: npm alone needs the user's registry and proxy settings.
_NPM_ENV = dict(os.environ)
NODE = shutil.which("node")


@dataclass(frozen=True)
class Pin:
    package: str
    binary: str  # a glob under node_modules; the native program, where there is one
    env: dict[str, str]


_OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
    "models": {name: {"limit": {"context": 200_000, "output": 8_000}} for name in ("model", "gpt-5")},
}
_OPENCODE_ENV = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "npm_config_offline": "true",  # or start-up waits on a package install
    "OPENCODE_CONFIG_CONTENT": json.dumps({"model": "mock/model", "provider": {"mock": _OPENCODE_PROVIDER}}),
}

PINS = {
    "claude": Pin(
        "@anthropic-ai/claude-code@2.1.358",
        f"@anthropic-ai/claude-code-linux-{ARCH}/claude",
        {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_AUTH_TOKEN": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
    ),
    "codex": Pin(
        "@openai/codex@0.177.3", f"@openai/codex-linux-{ARCH}/vendor/*/bin/codex", {"MOCK_API_KEY": KEY}
    ),
    "opencode1": Pin("opencode-ai@1.19.5", f"opencode-linux-{ARCH}/bin/opencode", _OPENCODE_ENV),
    "opencode2": Pin("@opencode/cli@2.2.5", f"@opencode/cli-linux-{ARCH}/bin/opencode", _OPENCODE_ENV),
    "copilot": Pin(
        "@github/copilot@1.0.102",
        f"@github/copilot-linux-{ARCH}/copilot",
        {
            "COPILOT_OFFLINE": "true",  # so no telemetry either
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # stands for the trust dialog, and approves each tool
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_CACHE_HOME": str(CACHE / "clients/copilot-unpacked"),  # or each test unpacks 235 MB
        },
    ),
    "gemini": Pin(
        "@google/gemini-cli@0.72.0",
        ".bin/gemini",
        {
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": KEY,
            "GEMINI_MODEL": "gemini-2.5-pro",  # or it first asks a model which to use
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "1",
        },
    ),
}

_GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}

_CODEX_MODEL = 'model = "gpt-6.3-astra"\nmodel_provider = "mock"\n'
_CODEX_PROVIDER = f"""
[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[analytics]
enabled = false  # or each exit waits 5 s for the network
"""


def install(name: str, cache: Path) -> Path:
    """Return the client's program, installing it first if need be."""
    pin = PINS[name]
    folder = cache / f"{name}-{pin.package.rpartition('@')[2]}"
    pattern = f"node_modules/{pin.binary}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        # An interrupted install must not pass for a finished one.
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            partial = Path(scratch, folder.name)
            npm = ["npm", "install", "--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run([*npm, pin.package], check=True, cwd=scratch, env=_NPM_ENV, timeout=900)
            assert any(partial.glob(pattern)), f"npm gave no {pin.binary}"
            partial.rename(folder)
    return next(folder.glob(pattern))


def point_codex_at_mock(home: Path) -> None:
    """Add the mock provider to config.toml, keeping what is there."""
    config = home / ".codex" / "config.toml"
    config.parent.mkdir(exist_ok=True)
    text = config.read_text() if config.exists() else ""
    if "[model_providers.mock]" not in text:
        config.write_text(_CODEX_MODEL + text + _CODEX_PROVIDER)


def keep_gemini_offline(home: Path) -> None:
    settings = home / ".gemini" / "settings.json"
    settings.parent.mkdir(exist_ok=True)
    given = json.loads(settings.read_text()) if settings.exists() else {}
    settings.write_text(json.dumps(given | _GEMINI_SETTINGS))
