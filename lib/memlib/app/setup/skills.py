"""Working out, in a draft, the edits that give a host its skills and slash commands, and no others of mem's."""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from memlib.app.setup.draft import is_writable
from memlib.app.setup.ledger import Ledger
from memlib.app.setup.plan import Change, Plan
from memlib.base import files
from memlib.base.errors import MemError, StorageError
from memlib.base.text import count
from memlib.hosts import HOSTS
from memlib.hosts.wiring import shelves, stamped
from memlib.hosts.wiring.marketplace import has_plugin
from memlib.hosts.wiring.shelves import COMMAND_ENDINGS, PREFIX, SKILL_FILE, Bundle

DEFAULT, NONE = "core", "none"


def _same(one: str, other: str) -> bool:
    return files.real_path(one) == files.real_path(other)


def _on_disk(folder: str) -> dict[str, list[str]]:
    """The paths that could be mem's, by skill or command. Another release's are found too."""
    found: dict[str, list[str]] = {}
    for name in glob.glob(f"{PREFIX}*", root_dir=folder):
        if name.endswith(COMMAND_ENDINGS):
            found.setdefault(os.path.splitext(name)[0], []).append(name)
        if not files.is_project_file(f"{folder}/{name}", files.real_path(folder)):
            continue  # a link could lead to the whole disk
        for within, _, names in os.walk(f"{folder}/{name}"):
            for path in (os.path.relpath(f"{within}/{each}", folder) for each in names if each[0] != "."):
                if path.endswith(".md") or fnmatchcase(path, f"{PREFIX}*/agents/*.yaml"):
                    found.setdefault(name, []).append(path)
    return found


class Skills:
    """A skill is refreshed or removed whole, so one that the user edited keeps its reference files."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._setups = {host: plan.setup(host) for host in HOSTS}
        self._levels = {
            host: plan.ledger.skills.get(Ledger.site(host, plan.project)) or self._level_found(host)
            for host in HOSTS
        }

    @property
    def level(self) -> str:
        return self._levels[self._plan.host]

    @property
    def come_from_plugin(self) -> bool:
        return self.level == NONE and has_plugin(self._setups[self._plan.host])

    def install(self, level: str | None, together: Sequence[str]) -> list[Change]:
        """Without a level, the one that the host had. `together` are the hosts that get their own turn."""
        plan = self._plan
        if not level and self.come_from_plugin:
            return self._change_to(NONE, together)  # not kept as a choice, as the plugin may go
        level = level or plan.ledger.skills.get(plan.site) or (DEFAULT if self.level == NONE else self.level)
        plan.ledger.skills[plan.site] = level
        return self._change_to(level, together)

    def remove(self, together: Sequence[str]) -> list[Change]:
        self._plan.ledger.skills.pop(self._plan.site, None)
        return self._change_to(NONE, together)

    def are_current(self) -> bool:
        """Edits the draft."""
        return all(change.action in ("unchanged", "kept") for change in self._change_to(self.level, HOSTS))

    def _level_found(self, host: str) -> str:
        """For files that came from a teammate's setup. Only its commands are a host's alone."""
        if not self._untouched_in(self._setups[host].command_folder()):
            return NONE
        folders = [self._setups[host].skill_folder(), *self._setups[host].borrowed_folders()]
        further = shelves.skill_bundles("all").keys() - shelves.skill_bundles(DEFAULT).keys()
        return "all" if any(further & self._untouched_in(folder) for folder in folders) else DEFAULT

    def _untouched_in(self, folder: str) -> set[str]:
        with suppress(MemError):  # one host's unreadable folder must not stop another's setup
            return {
                name
                for name, paths in _on_disk(folder).items()
                if all(stamped.is_intact(self._plan.draft.read(f"{folder}/{path}") or "") for path in paths)
            }
        return set()

    def _change_to(self, level: str, together: Sequence[str]) -> list[Change]:
        host = self._plan.host
        self._levels[host] = level
        own, commands = self._setups[host].skill_folder(), self._setups[host].command_folder()
        changes = [*self._fill(own, "skill"), *(self._fill(commands, "command") if commands != own else ())]
        for other in HOSTS:  # those that read this host's folder now need copies, or no longer do
            borrows = any(_same(own, folder) for folder in self._setups[other].borrowed_folders())
            if borrows and other not in together and self._levels[other] != NONE:
                theirs = self._fill(self._setups[other].skill_folder(), "skill")
                changes += [change for change in theirs if change.action != "unchanged"]
        if level != NONE:
            lent = Counter(filter(None, (self._lender(host, name) for name in shelves.skill_bundles(level))))
            changes += [
                Change(path=folder, part=count(number, "shared skill"), action="unchanged")
                for folder, number in lent.items()
            ]
        return changes

    def _lender(self, host: str, name: str) -> str | None:
        """The other host's folder in which this one already finds the skill."""
        own = self._setups[host].skill_folder()
        for folder in self._setups[host].borrowed_folders():
            with suppress(MemError):
                if not _same(folder, own) and self._plan.draft.read(f"{folder}/{name}/{SKILL_FILE}"):
                    return folder
        return None

    def _wanted_in(self, folder: str) -> dict[str, Bundle]:
        """By any host, since users link one host's folder to another's."""
        wanted: dict[str, Bundle] = {}
        for host, level in self._levels.items():
            if level != NONE and _same(folder, self._setups[host].command_folder()):
                wanted = self._setups[host].command_bundles() | wanted
            if _same(folder, self._setups[host].skill_folder()):
                skills = shelves.skill_bundles(level)
                wanted |= {name: skills[name] for name in skills if not self._lender(host, name)}
        return wanted

    def _fill(self, folder: str, noun: str) -> Iterator[Change]:
        wanted, found = self._wanted_in(folder), _on_disk(folder)
        done: Counter[str] = Counter()
        for name in sorted({*wanted, *found}):
            bundle = wanted.get(name, {})
            texts = {
                path: text
                for path in sorted({*bundle, *found.get(name, ())})
                if (text := self._plan.draft.read(f"{folder}/{path}")) is not None
            }
            if not bundle and not any(map(stamped.has_stamp, texts.values())):
                continue
            # A file that the user put beside mem's is no edit, and stays.
            ours = {
                path: text
                for path, text in texts.items()
                if path in bundle or path == f"{name}/{SKILL_FILE}" or stamped.has_stamp(text)
            }
            if edited := [path for path, text in ours.items() if not stamped.is_intact(text)]:
                yield Change(path=f"{folder}/{edited[0]}", part=noun, action="kept")
            else:
                done[self._replace(folder, ours, bundle)] += 1
        for action, number in done.items():
            yield Change(path=folder, part=count(number, noun), action=action)

    def _replace(self, folder: str, old: Bundle, bundle: Bundle) -> str:
        new = {path: stamped.with_stamp(text, path) for path, text in bundle.items()}
        differing = [
            path for path in sorted({*old, *new}) if old.get(path, "").split() != new.get(path, "").split()
        ]
        for path in differing:
            if not is_writable(f"{folder}/{path}"):
                way_out = ", or add `--skills none` to go without skills and commands" if not old else ""
                raise StorageError(
                    f"cannot write to {folder}/{path}",
                    f"Make it and its folder writable and run this again{way_out}.",
                    code="read_only",
                )
            self._plan.write(f"{folder}/{path}", new.get(path), owned_below=folder)
        return "unchanged" if not differing else "deleted" if not new else "updated" if old else "created"
