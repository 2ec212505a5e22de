"""Loading a tree-sitter grammar."""

from __future__ import annotations

import os
from functools import cache
from importlib.machinery import ExtensionFileLoader, PathFinder

from tree_sitter import Language


@cache
def grammar_of(name: str) -> Language:
    """A bundled one is opened directly. The pack's `__init__` imports ctypes and three other grammars, for 5 ms."""
    if name == "csharp":
        import tree_sitter_c_sharp

        return Language(tree_sitter_c_sharp.language())
    pack = PathFinder.find_spec("tree_sitter_language_pack")
    folders = [os.path.join(each, "bindings") for each in (pack and pack.submodule_search_locations) or ()]
    spec = PathFinder.find_spec(f"tree_sitter_language_pack.bindings.{name}", folders)
    if spec and isinstance(spec.loader, ExtensionFileLoader):
        binding = spec.loader.create_module(spec)
        spec.loader.exec_module(binding)
        return Language(binding.language())
    from tree_sitter_language_pack import get_language

    return get_language(name)  # type: ignore[arg-type, unused-ignore]
