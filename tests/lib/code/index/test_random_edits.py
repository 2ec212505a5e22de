"""After any edits, renames and deletions, an updated index equals a fresh one."""

import json
import os
import random
import shutil
import string

import pytest

from support.indexed import contents, settle, write


def python_source(pick):
    one, two, three = (pick("fgh") for _ in range(3))
    module = pick(["a", "b", "c", "pkg", "pkg.a", "pkg.d", ".a", ".d"])
    return pick(
        [
            f"def {one}():\n    return {two}()\n",
            f"from {module} import {one}\n\ndef {two}():\n    {one}()\n",
            f"from {module} import *\n\ndef {two}():\n    {one}()\n",
            f"from {module} import {one} as {three}\n",
            f"class K:\n    def {one}(self):\n        self.{two}()\n",
            f"from {module} import K as B\n\nclass K(B):\n"
            f"    def {one}(self, x):\n        self.{two}()\n        x.{three}()\n",
            f"from {module} import K\n\ndef {one}():\n    K().{two}()\n",
        ]
    )


def script_source(pick):
    one, two, module = pick("fgh"), pick("fgh"), pick(["./a", "./b", "./lib", "../a", "./c", "@/c", "@/a"])
    return pick(
        [
            f"import * as all from '{module}';\nexport function {one}() {{ all.{two}(); }}\n",
            f"import {{ {one} }} from '{module}';\nexport function {two}x() {{ {one}(); }}\n",
            f"export * from '{module}';\n",
        ]
    )


def go_source(pick):
    one, two, package = pick("FGH"), pick("FGH"), pick(["lib", "util"])
    return pick(
        [
            f"func {one}() {{ {two}() }}\n",
            f"func {one}() {{ {package}.{two}() }}\n",
            f"type K struct {{ {package}.K }}\nfunc (k K) {one}() {{ k.{two}() }}\n",
        ]
    )


def rust_source(pick):
    one, two, module = (
        pick("fgh"),
        pick("fgh"),
        pick(["crate", "crate::a", "crate::b", "super", "crate::b::c"]),
    )
    return pick(
        [
            f"pub fn {one}() {{ {module}::{two}(); }}\n",
            f"pub use {module}::*;\npub fn {one}() {{ {two}(); }}\n",
            f"pub struct K;\nimpl K {{ pub fn {one}(&self) {{ self.{two}(); }} }}\n",
            f"use {module}::K;\nimpl K {{ pub fn {one}(&self) {{ self.{two}(); }} }}\n",
        ]
    )


def java_source(pick):
    one, two, own, other = pick("fgh"), pick("fgh"), pick("ABC"), pick("ABC")
    return pick(
        [
            f"class {own} extends {other} {{ void {one}() {{ {two}(); }} }}\n",
            f"class {own} {{ void {one}({other} x) {{ x.{two}(); new {other}(); }} }}\n",
        ]
    )


def c_source(pick):
    one, two, header = pick("fgh"), pick("fgh"), pick(["a.h", "b.h", "inc/c.h"])
    return f'#include "{header}"\n' + pick(
        [
            f"void {one}(void);\n",
            f"void {one}(void) {{ {two}(); }}\n",
            f"static void {one}(void) {{ {two}(); }}\n",
        ]
    )


def from_templates(*templates):
    """Each may hold two methods' names, `one` and `two`, and two types', `own` and `other`."""
    return lambda pick: (
        string.Template(pick(templates)).safe_substitute(
            one=pick("fgh"), two=pick("fgh"), own=pick("ABC"), other=pick("ABC")
        )
        + "\n"
    )


csharp_source = from_templates(
    "partial class $own : $other { void $one() { $two(); } }",
    "partial class $own { void $one($other x) { x.$two(); new $other(); } }",
    "static class X$own { static void $one(this $other x) { x.$two(); } }",
)
ruby_source = from_templates(
    "class $own < $other\n def $one() = $two\nend",
    "module $own\n include $other\n def self.$one() = $other.$two\nend",
    "class $own\n extend $other\n def $one() = $other.new.$two\nend",
)
php_source = from_templates(
    "class $own extends $other { function $one() { $this->$two(); } }",
    "function $one($other $x) { $x->$two(); $two(); new $other(); }",
)
kotlin_source = from_templates(
    "class $own : $other() {\n fun $one() = $two()\n}",
    "fun $other.$one() = $two()",
    "fun $one(x: $other) = x.$two()",
)
swift_source = from_templates(
    "class $own: $other { func $one() { $two() } }",
    "extension $own: $other { func $one(x: $other) { x.$two(); $two(x: x) } }",
    "func $one() { $other().$two() }",
)


def component_source(pick):
    script = f"import {{ f, g }} from './{pick('ab')}.vue'; export function {pick('fgh')}() {{ g() }}"
    return f"<script>{script}</script>{{{{ {pick('fgh')}() }}}}\n"


def aliases(pick):
    paths = {"@/*": [pick(["lib/*", "./*"])]}
    return {"tsconfig.json": json.dumps({"compilerOptions": {"baseUrl": ".", "paths": paths}})}


# For each language: the names of its files, how they start, what they hold, and its file of settings.
TREES = {
    "python": ("a.py b.py c.py pkg/__init__.py pkg/a.py pkg/d.py", "", python_source, None),
    "typescript": ("a.ts b.ts c.ts lib/index.ts lib/a.ts lib/c.ts", "", script_source, aliases),
    "go": (
        "lib/a.go lib/b.go util/c.go util/d.go",
        'package p\nimport (\n lib "shop/lib"\n util "shop/util"\n)\n',
        go_source,
        lambda pick: {"go.mod": f"module {pick(['shop', 'shop', 'other'])}\n"},
    ),
    "rust": (
        "src/lib.rs src/a.rs src/b.rs src/b/mod.rs src/b/c.rs",
        "pub mod a;\npub mod b;\npub mod c;\n",
        rust_source,
        lambda pick: {"Cargo.toml": f'[package]\nname = "{pick(["shop", "other"])}"\n'},
    ),
    "java": ("p/A.java p/B.java p/C.java q/A.java", "package p;\nimport q.*;\n", java_source, None),
    "c": ("a.c b.c d.cpp a.h b.h inc/c.h", "", c_source, None),
    "csharp": (
        "A.cs B.cs C.cs q/A.cs",
        "namespace P;\n",
        csharp_source,
        lambda pick: {pick(["P.csproj", "q/Q.csproj"]): ""},
    ),
    "ruby": ("a.rb b.rb c.rb lib/a.rb", "", ruby_source, None),
    "php": ("A.php B.php C.php q/A.php", "<?php namespace P;\n", php_source, None),
    "kotlin": ("A.kt B.kt C.kt q/A.kt", "package p\n", kotlin_source, None),
    "swift": (
        "Sources/P/A.swift Sources/P/B.swift Sources/P/C.swift Sources/Q/A.swift",
        "",
        swift_source,
        lambda pick: {"Package.swift": pick(['"P"', '"Q"'])},
    ),
    "vue": ("a.vue b.vue c.vue d.svelte", "", component_source, None),
}


def mutate(root, pick, names, start, source, settings):
    name, text = pick(names.split()), start + source(pick) + source(pick)
    action = pick(["write"] * 4 + ["retouch", "rename", "delete", "spoil", "save", "settings"])
    path = root / name
    if action == "settings" and settings:
        write(root, settings(pick))
    elif action in ("write", "settings") or not path.exists():
        write(root, {name: text})
    elif action == "retouch":  # the same size and the same mtime
        before = path.stat()
        path.write_bytes(path.read_bytes().replace(b" f(", b" h(").replace(b" g(", b" f("))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif action == "rename":
        os.renames(path, root / pick(names.split()))
    elif action == "delete":
        path.unlink()
    elif action == "save":  # as editors do
        path.with_suffix(".tmp").write_text(text)
        path.with_suffix(".tmp").replace(path)
    else:
        path.write_bytes(b"\0")


@pytest.mark.parametrize(("seed", "language"), [*enumerate([*TREES, "python"])])
def test_updates_equal_a_fresh_index(home, mem, seed, language):
    pick, root, fresh = random.Random(seed).choice, home.root / "tree", home.root / "fresh"
    write(root, {"README.md": "A tree."})
    for _ in range(25):
        mutate(root, pick, *TREES[language])
    crossing = 0
    for step in range(25):
        if step % 5 == 0:
            settle(root)
        mem.index(root)
        shutil.rmtree(fresh, ignore_errors=True)
        mem.index(shutil.copytree(root, fresh), rebuild=True)
        found = contents(root)
        assert found == contents(fresh), step
        known = {row[0] for row in found["files"] + found["symbols"]}
        assert {end for edge in found["edges"] for end in edge[:2]} <= known
        crossing += sum(edge[0].split("::")[0] != edge[1].split("::")[0] for edge in found["edges"])
        for _ in range(pick([1, 1, 3])):
            mutate(root, pick, *TREES[language])
    assert crossing > 20  # edges between files are what an update can get wrong
