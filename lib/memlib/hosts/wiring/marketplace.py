"""Hosts that can also get mem as a plugin from a marketplace."""

from __future__ import annotations

from abc import abstractmethod

from memlib.hosts.wiring.setup import Setup


class SetupBesidePlugin(Setup):
    """The plugin has warm hooks, the server, the core skills and the commands. Setup's hooks and server win."""

    @abstractmethod
    def is_plugin_enabled(self) -> bool: ...


def has_plugin(setup: Setup) -> bool:
    return isinstance(setup, SetupBesidePlugin) and setup.is_plugin_enabled()
