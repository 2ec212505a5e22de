"""What mem needs to know of a host while it runs, and the events and replies that pass between them."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from typing import ClassVar

from memlib.base.paths import Environment
from memlib.base.record import Json, Record

PLUGIN_ARGUMENT = "_session"  # added to an MCP call by mem's plugin, where the host tells a server nothing
WARM = "warm"  # the feature of a session whose prompts and tool events are wired to the MCP server


class Event(Record):
    host: str
    name: str  # as the host spells it
    kind: str  # start, subagent_start, prompt, before_tool, after_tool, before_compaction, waiting, stop, end or unused
    session: str
    cwd: str
    transcript: str | None
    source: str  # of a start: startup, resume, clear or compact
    prompt: str  # empty unless a person typed it
    subagent: str  # the id of the sub-agent that the event comes from, if any
    tool: str
    tool_input: Json
    output: str = ""  # of a tool, or its error
    failed: bool | None = None  # None where the host does not say
    may_ask: bool = False  # whether the host can put this call to the user
    continued: bool = False  # of a stop: it ends a turn that a hook asked for, or one that the user broke off
    message: str = ""  # the host's words on what it waits for, or at a stop the agent's last ones
    features: frozenset[str] = frozenset()  # that setup wired besides memory and the gate: chat, alerts, warm
    call_id: str
    fingerprint: int  # equal for two deliveries of one event


class Reply(Record):
    context: str = ""  # for the model
    notice: str = ""  # one line for the user, where the host can show one
    decision: str = ""  # before a tool: ask or deny. A pass has none, so the host's own prompt still applies
    reason: str = ""  # for the decision
    follow_up: str = ""  # at a stop: what the agent is to do before it rests
    ending: str = ""  # at a stop: compact or exit, for a host that can

    def joined(self, other: Reply) -> Reply:
        return self.replace(
            context=f"{self.context}\n{other.context}".strip(),
            notice=self.notice or other.notice,
            follow_up=f"{self.follow_up}\n{other.follow_up}".strip(),
            ending=self.ending or other.ending,
        )


def filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


class Host:
    """The defaults are the hook protocol that most hosts share. A host states only where it differs."""

    title = ""

    # Its command line
    program = ""
    prompt_options: tuple[str, ...] = ()  # after which it takes the first prompt of a session
    answers_once = False  # it can be asked one question, and so be an `llm.provider`
    cheap_model = ""

    # Its files
    records_results = True  # its transcripts say how each tool call came out
    instruction_files: tuple[str, ...] = ("AGENTS.md",)  # in a project, the usual one first
    # What a session starts with: the first of these groups that the project has any file of.
    loaded_instructions: tuple[tuple[str, ...], ...] = ()
    imports_instructions = False  # there, `@path` brings in another file
    instruction_characters: int | None = None  # after which it cuts one short
    settings_folders: tuple[str, ...] = ()  # by their last names
    settings_variable = ""  # moves the user's settings folder
    hook_files: tuple[str, ...] = ()  # in a settings folder, those that decide whether the gate runs
    has_warm_hooks = False  # a process that lives on can answer its events
    has_tool_hooks = False  # that process is the MCP server
    hook_switches: tuple[str, ...] = ()  # in those, the keys that can turn hooks off
    reviews_hook_commands = False  # a changed command does not run until the user has approved it again
    transcript_variables: tuple[str, ...] = ()  # besides HOME, what moves its transcripts
    export_endings: tuple[str, ...] = ()  # of its exports' names, if it keeps nothing on this machine

    # Its events and tools, besides the common ones, by their names in lower case
    event_kinds: ClassVar[Mapping[str, str]] = {}
    tool_kinds: ClassVar[Mapping[str, str]] = {}
    overlaps_events = False  # a later one may come between two deliveries of one, but no two are alike
    own_tool_prefix = "mcp__mem__"
    added_arguments: tuple[str, ...] = ()  # that it puts in MCP calls, and that no tool of mem's takes

    # What a reply can do there
    can_end_session = False  # make it compact or exit
    starts_again_after_compaction = True  # it then sends a start event
    takes_no_context_at: tuple[str, ...] = ()  # kinds of event; mem holds it for a prompt or a tool result
    shows_toasts = False  # elsewhere a notice is one more line in the conversation

    # How it marks a caller
    session_variable = ""  # in its agent's shell
    nesting_variables: tuple[str, ...] = ()  # others by which it takes itself for a part of a running session
    shell_variable = ""  # marks its agent's shell, but names no session
    projects_variable = ""  # for an MCP server that it starts outside the project; comma-separated
    client_name = ""  # that it gives an MCP server
    call_id_meta = ""  # the key in an MCP call's `_meta` that repeats the before-tool event's id
    announces_call_ids = True  # or else only a call's content ties it to its before-tool event

    def user_instructions(self, env: Environment) -> str | None:
        """The path of the instruction file that it loads in every project."""
        return None

    def ignores(self, payload: Json) -> bool:
        return False

    def in_common_form(self, payload: Json) -> Json:
        """An event's fields, under the names that `events.read_event` reads."""
        return payload

    def render(self, event: Event | None, reply: Reply) -> str:
        """What the hook prints. There is no event if it could not be read."""
        specific = filled(
            {
                "additionalContext": reply.context,
                "permissionDecision": reply.decision,
                "permissionDecisionReason": reply.reason,
            }
        )
        answer = filled(
            {
                "hookSpecificOutput": event and specific and {"hookEventName": event.name} | specific,
                "systemMessage": reply.notice,
                "decision": reply.follow_up and "block",
                "reason": reply.follow_up,
            }
        )
        return json.dumps(answer) if answer else ""

    def sessions_in_call(self, meta: Json, arguments: Json) -> list[object]:
        """What an MCP call holds in the places where this host names its session."""
        return []

    def typed_rejections(self, event: Event, known: Collection[str]) -> dict[str, str]:
        """What the person typed in rejecting recent calls, by call id, less the `known` ones.

        It is asked at every prompt and tool result, so finding none must cost next to nothing.
        """
        return {}

    def starts_idle(self, event: Event) -> bool:
        """Most hosts report a start only when there is a prompt."""
        return False

    def allows_waiter(self, env: Environment) -> bool:
        return True

    def find_waker(self, env: Environment) -> Json | None:
        """For a host that is woken from outside, what `wakers.wake` needs.

        Call it in the session's own hook: a sender may have another PATH and other settings.
        """
        return None

    def wake_command(self, program: str, session: str, text: str) -> list[str]:
        """Needed if `find_waker` finds one."""
        raise NotImplementedError
