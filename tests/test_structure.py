"""The rules of docs/architecture.md that import-linter's layers cannot state."""

import graphlib
import tomllib

import grimp

from support.home import PROJECT


def test_no_modules_import_each_other():
    """Imports inside functions count too."""
    packages = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["importlinter"][
        "root_packages"
    ]
    graph = grimp.build_graph(*packages, cache_dir=None)
    assert len(graph.modules) > 100
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    graphlib.TopologicalSorter(imports).prepare()
