"""The calls within a folder of Python, as the pyright language server sees them. It knows nothing of mem."""

import ast
import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urlsplit

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Server:
    def __init__(self, process):
        self._process, self._ids = process, count(1)

    def tell(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | more).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def ask(self, method, params):
        number = next(self._ids)
        self.tell(method, params, id=number)
        while True:
            head = b"".join(iter(lambda: self._process.stdout.readline().strip(), b""))
            reply = json.loads(self._process.stdout.read(int(re.search(rb"Length: (\d+)", head)[1])))
            if reply.get("id") == number and "method" not in reply:
                return reply["result"]

    def about(self, question, file, line, column):
        place = {"textDocument": {"uri": file.as_uri()}, "position": {"line": line - 1, "character": column}}
        return self.ask(f"textDocument/{question}", place)


@contextmanager
def serving(command, root):
    """It finds no Python, and so no installed packages, and reads the branches for every platform."""
    (root / "pyrightconfig.json").write_text('{"pythonPlatform": "All", "ignore": ["**"]}')
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=root, env={"PATH": str(root)}, **pipes) as process:
        try:
            server = Server(process)
            folders = [{"uri": root.as_uri(), "name": root.name}]
            server.ask("initialize", {"processId": None, "workspaceFolders": folders, "capabilities": {}})
            server.tell("initialized", {})
            server.tell("workspace/didChangeConfiguration", {"settings": {}})
            yield server
        finally:
            process.kill()


def callees(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield node.func.value if is_generic(node.func) else node.func
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield from (each for each in node.decorator_list if not isinstance(each, ast.Call))


def classes(node, prefix=""):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield prefix + child.name, child
            yield from classes(child, f"{prefix}{child.name}.")
        elif not isinstance(child, FUNCTIONS):
            yield from classes(child, prefix)


def is_generic(node):
    """As is `Box[int]`, and not `handlers[name]`."""
    return isinstance(node, ast.Subscript) and re.fullmatch(r"_?[A-Z]\w*[a-z]\w*", ast.unparse(node.value))


class Judge:
    def __init__(self, server, root):
        self._server, self._root = server, root
        self._texts = {file: file.read_text(encoding="utf-8") for file in sorted(root.rglob("*.py"))}
        self._trees = {file: ast.parse(text) for file, text in self._texts.items()}
        self._definitions = {
            (file, node.lineno): node
            for file, tree in self._trees.items()
            for node in ast.walk(tree)
            if isinstance(node, (*FUNCTIONS, ast.ClassDef))
        }
        self._aliases = {
            (file, node.lineno, node.targets[0].id): node.value
            for file, tree in self._trees.items()
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign)
            and isinstance(node.targets[0], ast.Name)
            and isinstance(node.value, (ast.Name, ast.Attribute))
        }

    def _places(self, question, *position):
        """Within the library: the file, the line, the name, and the function or class if it is one."""
        for place in self._server.about(question, *position) or ():
            file, start = Path(unquote(urlsplit(place["uri"]).path)), place["range"]["start"]
            if file in self._texts:
                text = self._texts[file].split("\n")[start["line"]][start["character"] :]
                name = re.match(r"\w*", text)[0]
                node = self._definitions.get((file, start["line"] + 1))
                yield file, start["line"] + 1, name, node if node and node.name == name else None

    def _open(self, file):
        """Adds a line such as `Class.__init__` for each class, and yields where to ask about each."""
        lines = self._texts[file].split("\n")
        for name, node in classes(self._trees[file]):
            for method in ("__init__", "__call__"):
                lines.append(f"{name}.{method}")
                yield (node, method), (file, len(lines), len(name) + 1)
        document = {"uri": file.as_uri(), "languageId": "python", "version": 1, "text": "\n".join(lines)}
        self._server.tell("textDocument/didOpen", {"textDocument": document})

    def _end_of(self, file, node):
        before = self._texts[file].split("\n")[node.end_lineno - 1].encode()[: node.end_col_offset].decode()
        return file, node.end_lineno, len(before.encode("utf-16-le")) // 2 - 1

    def _holds_a_class(self, *position):
        hover = self._server.about("hover", *position)["contents"]["value"]
        return re.match(r"class |.*: [Tt]ype\[", hover)

    def _targets(self, methods, *position):
        named = list(self._places("definition", *position))
        method = "__init__"
        if not named or not all(node and not is_property(node) for *_, node in named):
            variables = [place for place in named if not place[3]]
            yield from ((place, False) for place in variables)
            named = [place for place in self._places("typeDefinition", *position) if place[3]]
            if named and not self._holds_a_class(*position):
                method = "__call__"
            # It gives no place for a method in a variable, so after `add = table.add` ask about `table.add`.
            if not named and len(variables) == 1 and (value := self._aliases.get(variables[0][:3])):
                found = self._places("definition", *self._end_of(variables[0][0], value))
                named = [
                    place for place in found if isinstance(place[3], FUNCTIONS) and not is_property(place[3])
                ]
        for place in named:
            if isinstance(place[3], ast.ClassDef):
                found = methods.get((place[3], method)) or ([place] if method == "__init__" else [])
                yield from ((each, True) for each in found)
            else:
                yield place, True

    def calls(self):
        probes = [probe for file in self._texts for probe in self._open(file)]
        methods = {key: list(self._places("definition", *position)) for key, position in probes}
        for file, tree in self._trees.items():
            for callee in callees(tree):
                if isinstance(callee, (ast.Name, ast.Attribute)):
                    for (target, line, name, _), counts in self._targets(
                        methods, *self._end_of(file, callee)
                    ):
                        yield self._path(file), callee.end_lineno, self._path(target), line, name, counts

    def _path(self, file):
        return file.relative_to(self._root).as_posix()


def is_property(node):
    return any(
        re.search(r"(property|\.setter|\.deleter)$", ast.unparse(each)) for each in node.decorator_list
    )


def calls_in(root, command):
    with serving(command, root) as server:
        return list(Judge(server, root).calls())
