"""Every configuration key, with its default and who may set it."""

from __future__ import annotations

import re
from collections.abc import Callable

from memlib.base import coerce
from memlib.base.errors import InvalidInputError
from memlib.base.text import choice

Value = str | int | bool | list[str]
GATE_MODES = ("off", "nudge", "strict")
NOTIFY_MODES = ("banner", "voice", "both", "off")


class Setting:
    """Not a NamedTuple, whose first use costs a tenth of a Python start."""

    def __init__(
        self,
        default: Value,
        help: str,
        variable: str = "",
        *,
        repository: bool = False,  # whether a repository's own file may set it; a switch, only to off
        choices: tuple[str, ...] = (),  # from the loosest to the strictest
        limit: bool = False,  # whether a repository may only tighten it: a later choice, or a smaller number
        check: Callable[[str], object] | None = None,  # raises if a repository's text cannot be used
    ) -> None:
        self.default, self.help, self.variable = default, help, variable
        self.repository, self.choices, self.limit, self.check = repository, choices, limit, check

    def read(self, value: object, key: str) -> Value:
        if isinstance(self.default, bool):
            return coerce.as_flag(value, key)
        if isinstance(self.default, int):
            return coerce.as_count(value, key)
        if isinstance(self.default, list):
            return coerce.as_texts(value, key)
        if self.choices:  # TOML's bare `false` is a natural way to write "off"
            return choice("off" if value is False else str(value), self.choices, f"value of `{key}`")
        return coerce.as_text(value, key).strip()

    def is_stricter(self, value: Value, than: Value) -> bool:
        if isinstance(value, int) and isinstance(than, int):
            return value < than
        return self.choices.index(str(value)) > self.choices.index(str(than))


def space_name(given: str) -> str:
    name = "-".join(given.strip().lower().removeprefix("space:").split())
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise InvalidInputError(
            f"{name[:70]!r} is not a space's name", "Use up to 64 letters, digits, - and _."
        )
    return name


SETTINGS = {
    "model": Setting("default", "A GGUF file, a hub name, an endpoint, `default` or `none`.", "MEM_MODEL"),
    "space": Setting("", "The active space.", "MEM_SPACE", repository=True, check=space_name),
    "agent": Setting("", "The agent's name, recorded with what it writes.", "MEM_AGENT"),
    "user": Setting("", "Who the user is, for the brief. Default: git's user.name."),
    "agents.*.space": Setting("", "This agent's space, unless MEM_SPACE is set."),
    "agents.*.guidance": Setting("", "What the brief tells this agent."),
    "agents.*.gate": Setting("", "This agent's `gate.mode`.", choices=GATE_MODES),
    "spaces.*.guidance": Setting("", "What the brief says while this space is active."),
    "spaces.*.limit": Setting(0, "How many hits to give in this space."),
    "spaces.*.in": Setting([], "Which sources to search in this space."),
    "spaces.*.kind": Setting([], "Which kinds of memory to search in this space."),
    "brief.tokens": Setting(2000, "The most that the brief may take.", repository=True),
    "handoff.days": Setting(14, "How long briefs offer a handoff that nobody takes up."),
    "inject.limit": Setting(3, "The most memories to give with one prompt.", repository=True),
    "hooks.start": Setting(True, "Give the brief when a session starts.", repository=True),
    "hooks.prompt": Setting(True, "Give memories with each prompt.", repository=True),
    "hooks.tool": Setting(True, "Act before and after mem's own tools."),
    "hooks.history": Setting(
        True, "Quote what commits and conversations decided about code.", repository=True
    ),
    "hooks.stop": Setting(True, "Act at the end of a turn."),
    "hooks.nudge": Setting(
        True, "Remind the agent to save corrections, and with no provider what it learned.", repository=True
    ),
    "mail.wakes_per_hour": Setting(6, "How often mail may start or prolong a session's turn; 0 for never."),
    "hooks.notices": Setting(True, "Show the user a line when mem injects or saves."),
    "gate.mode": Setting("nudge", "off, nudge or strict.", choices=GATE_MODES, limit=True),
    "gate.recent_seconds": Setting(60, "How long any recall covers a write.", limit=True),
    "gate.relevant_seconds": Setting(1800, "How long a recall covers writes on its subject.", limit=True),
    "gate.debt_nudge": Setting(10, "Edits with no save before a reminder.", limit=True),
    "gate.debt_block": Setting(20, "Edits with no save before `strict` blocks.", limit=True),
    "capture.enabled": Setting(True, "Keep conversations in the archive.", repository=True),
    "capture.exclude": Setting([], "Folders, or globs of them, whose conversations are not kept."),
    "capture.output_characters": Setting(4000, "How much of a tool's output to keep: its two ends."),
    "capture.output_days": Setting(90, "How long to keep tools' output."),
    "pitfalls.learn": Setting(True, "Learn pitfalls from commands that failed.", repository=True),
    "llm.provider": Setting(
        "none", "What distils sessions: an agent's client that setup offers, anthropic, openai or local."
    ),
    "llm.model": Setting("", "The provider's model, or a GGUF file. Default: a cheap one."),
    "llm.url": Setting("", "The base URL of an Anthropic or OpenAI-compatible endpoint."),
    "llm.key_variable": Setting("", "The environment variable that holds the endpoint's key."),
    "llm.daily_tokens": Setting(200_000, "The most tokens for the language model in a day."),
    "llm.timeout": Setting(180, "How many seconds a client or an endpoint has to answer."),
    "consolidate.sessions": Setting(5, "Merge near-duplicates every so many sessions; 0 for never."),
    "llm.propose": Setting(False, "Distilled memories wait for `mem confirm`."),
    "workflows.*.steps": Setting([], "This workflow's steps.", repository=True),
    "chat.enabled": Setting(True, "Let sessions and people send each other mail.", repository=True),
    "chat.auto_join": Setting(True, "Sessions join by themselves where chat is set up.", repository=True),
    "notify.mode": Setting("banner", "banner, voice or both; off silences alerts too.", choices=NOTIFY_MODES),
    "notify.voice": Setting("", "The voice to speak in. Default: the system's."),
    "notify.sound": Setting("", "The name of a sound to play with a banner."),
    "alerts.waiting": Setting("banner", "How to alert when the agent waits for you.", choices=NOTIFY_MODES),
    "alerts.done": Setting("banner", "How to alert when the agent finishes work.", choices=NOTIFY_MODES),
    "alerts.debounce_seconds": Setting(30, "The least time between a session's alerts of one kind."),
    "watch.limit": Setting(10, "The most watches that one session may have."),
    "watch.hours": Setting(8, "How long a watch lasts."),
    "watch.github_seconds": Setting(60, "How long to wait between two looks at GitHub."),
    "watch.command_seconds": Setting(10, "How long to wait between two runs of a watched command."),
    "activity.days": Setting(90, "How long to keep mail, and the queries and injections of `mem log`."),
    "hygiene.days": Setting(7, "How long after `mem hygiene` the brief may mention it again; 0 for never."),
    "hygiene.unused_days": Setting(90, "After how long `mem hygiene` calls a memory unused; 0 for never."),
    "search.limit": Setting(10, "How many hits `ask` and `search` give.", repository=True),
    "index.include": Setting([], "The folders or globs to index. Default: all.", repository=True),
    "index.max_files": Setting(20_000, "The most files that are indexed unasked; 0 for none."),
    "domain.notion_url": Setting("https://api.notion.com/v1", "The base URL of Notion's API."),
    "domain.asana_url": Setting("https://app.asana.com/api/1.0", "The base URL of Asana's API."),
    "domain.timeout": Setting(30, "How many seconds Notion or Asana has to answer."),
    "remote.url": Setting("", "The address of a `mem serve` to keep in step with.", "MEM_URL"),
    "remote.key_file": Setting("", "A file that holds the server's key, unless MEM_API_KEY is set."),
    "remote.timeout": Setting(30, "How many seconds the server has to answer."),
    "remote.sessions": Setting(True, "Send and fetch conversations as well."),
    "backup.keep": Setting(7, "How many daily backups to keep; 0 makes none."),
    "jobs.background": Setting(True, "Start the worker when jobs are due. If false, run `mem embed`."),
}


def canonical_key(key: str) -> str:
    key = key.strip().lower()
    return "-".join(key.split()) if key.startswith("spaces.") else key  # as `space_name` spells it


def find_setting(key: str) -> Setting | None:
    parts = key.split(".")
    return SETTINGS.get(f"{parts[0]}.*.{parts[-1]}" if len(parts) > 2 else key)


def require_setting(key: str) -> Setting:
    if setting := find_setting(key):
        return setting
    import difflib

    near = difflib.get_close_matches(key, SETTINGS, n=1)
    hint = f"Did you mean `{near[0]}`?" if near else "`mem config list` shows them all."
    raise InvalidInputError(f"there is no setting `{key}`", hint)
