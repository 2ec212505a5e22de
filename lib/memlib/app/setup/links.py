"""Links to the installed programs, in the one folder that hosts' commands know."""

from __future__ import annotations

import os
from contextlib import suppress

from memlib.app.setup.installed import installed_program, outside_store
from memlib.base import files
from memlib.base.ids import new_id
from memlib.base.paths import Environment, absolute
from memlib.hosts.wiring.launch import LINK_FOLDER, PROGRAMS


def link_of(name: str) -> str:
    return absolute(f"~/{LINK_FOLDER}/{name}")


def reachable(name: str, env: Environment) -> str | None:
    """What a host that has this PATH would run."""
    return outside_store(name, [*os.get_exec_path(env), os.path.dirname(link_of(name))], env)


def stale_links(env: Environment) -> dict[str, str]:
    """Each link that does not lead to this installation, and where it should."""
    found = {link_of(name): installed_program(name, env) for name in PROGRAMS}
    return {
        link: program
        for link, program in found.items()
        if program and os.path.realpath(link) != os.path.realpath(program)
    }


def point(link: str, program: str) -> None:
    """In one step, since a hook may run at any moment."""
    files.make_private_folder(os.path.dirname(link))
    scratch = f"{link}.{new_id()}"
    with files.writing(link):
        os.symlink(program, scratch)
        os.replace(scratch, link)


def remove_links() -> None:
    links = [link_of(name) for name in PROGRAMS]
    files.remove(*filter(os.path.islink, links))
    with suppress(OSError):
        os.rmdir(os.path.dirname(links[0]))
