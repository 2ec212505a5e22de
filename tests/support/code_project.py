"""A project in memory, for resolving without an index."""

from collections import defaultdict
from posixpath import basename, dirname
from textwrap import dedent

from memlib.code.facts import GUESS
from memlib.code.parse.parser import parse_file
from memlib.code.resolve.edges import resolve_file


class MemoryProject:
    def __init__(self, files):
        """`files` maps paths to bytes, or to text, which is dedented."""
        self.files = {
            path: content if isinstance(content, bytes) else dedent(content).encode()
            for path, content in sorted(files.items())
        }
        self.parsed = {
            path: parsed for path, data in self.files.items() if (parsed := parse_file(path, data))
        }
        self._exporting, self._in, self._named = defaultdict(list), defaultdict(list), defaultdict(list)
        for path in self.files:
            self._in[dirname(path)].append(path)
            self._named[basename(path)].append(path)
            for key in self.parsed[path].exports if path in self.parsed else ():
                self._exporting[key].append(path)

    def exists(self, path):
        return path in self.files

    def export(self, path, key):
        return self.parsed[path].exports.get(key) if path in self.parsed else None

    def files_exporting(self, key):
        return self._exporting.get(key, [])

    def files_in(self, folder):
        return self._in.get(folder, [])

    def files_named(self, name):
        return self._named.get(name, [])

    def shared(self, function, *arguments):
        return function(*arguments, self)

    def text(self, path):
        return self.files[path].decode() if path in self.files else None

    def symbols(self):
        return {
            f"{path}::{definition.name}": definition
            for path, parsed in self.parsed.items()
            for definition in parsed.definitions
        }

    def references(self):
        return [edge for path, parsed in self.parsed.items() for edge in resolve_file(path, parsed, self)]

    def edges(self, kind="calls"):
        """Origins and targets, without guesses."""
        return {
            (edge.origin, edge.target)
            for edge in self.references()
            if edge.kind == kind and edge.confidence >= GUESS
        }

    def targets(self, origin, kind="calls"):
        return {target for source, target in self.edges(kind) if source == origin}
