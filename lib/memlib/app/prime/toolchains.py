"""How a project is built and tested, as far as its build files leave no doubt."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memlib.app.prime.folder import Folder, at

INSTALL, BUILD, TEST, LINT, TYPES = "install", "build", "test", "lint", "type-check"
_TASKS = {BUILD: ("build",), TEST: ("test", "tests"), LINT: ("lint",), TYPES: ("typecheck", "type-check")}
_EVIDENT_BUILDS = ("go build ./...", "cargo build", "swift build", "dotnet build")
_SOLUTIONS = ("*.sln", "*.slnx")
_RAKE_TEST = (
    r"""(?m)^task[ (]+(?::test|["']test["']|test:)(?![\w:])"""
    r"""|^\w+::TestTask\.(?:new|create)\b(?![ (]*[:"'](?!test\b))"""  # which is `test` unless it is named
)
_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_PYTHON_LOCKS = {
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "pdm.lock": "pdm install",
    "Pipfile": "pipenv install --dev",
}


class Step(NamedTuple):
    purpose: str
    command: str
    runner: str = ""  # such as `uv run `, without which it is still the same command

    @property
    def is_evident(self) -> bool:
        """From the names of the project's files."""
        return self.purpose == INSTALL or self.command in _EVIDENT_BUILDS


class Toolchain(NamedTuple):
    title: str
    manifests: tuple[str, ...]
    steps: Callable[[Folder, str], Iterator[Step]]


def _python(folder: Folder, _: str) -> Iterator[Step]:
    project = folder.table("pyproject.toml")
    tools, settings = at(project, "tool"), folder.text("setup.cfg") + "\n" + folder.text("tox.ini")
    install = _PYTHON_LOCKS.get(folder.first(*_PYTHON_LOCKS) or ("poetry.lock" if "poetry" in tools else ""))
    runner = f"{install.split()[0]} run " if install else ""
    if install:
        yield Step(INSTALL, install)
    elif "project" in project or folder.has("setup.py"):
        yield Step(INSTALL, "pip install -e .")
    elif folder.has("requirements.txt"):
        yield Step(INSTALL, "pip install -r requirements.txt")

    def configured(tool: str, *names: str) -> bool:
        return bool(tool in tools or folder.first(*names) or re.search(rf"(?m)^\[(tool:)?{tool}\]", settings))

    if configured("pytest", "pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"):
        yield Step(TEST, "pytest", runner)
    elif script := folder.first("runtests.py", "tests/runtests.py"):
        yield Step(TEST, f"python {script}", runner)
    elif folder.has("manage.py") and "django" in folder.text("manage.py"):
        yield Step(TEST, "python manage.py test", runner)
    elif "tox" in tools or "[testenv" in settings:
        yield Step(TEST, "tox")
    if configured("ruff", "ruff.toml", ".ruff.toml"):
        yield Step(LINT, "ruff check", runner)
    elif configured("flake8", ".flake8"):
        yield Step(LINT, "flake8", runner)
    if at(tools, "mypy").keys() & {"files", "packages"}:  # or else it needs to be told what to check
        yield Step(TYPES, "mypy", runner)


def _node(folder: Folder, manifest: str) -> Iterator[Step]:
    package = folder.table(manifest)
    named = str(package.get("packageManager")).partition("@")[0]
    manager = named if named in _NODE_LOCKS.values() else _NODE_LOCKS.get(folder.first(*_NODE_LOCKS), "npm")
    if package.get("dependencies") or package.get("devDependencies") or package.get("workspaces"):
        yield Step(INSTALL, f"{manager} install")
    scripts = {name for name, line in at(package, "scripts").items() if "no test specified" not in str(line)}
    for purpose, name in _named_tasks(scripts):
        short = name == "test" and manager != "bun"  # `bun test` is Bun's own runner, not the script
        yield Step(purpose, f"{manager} test" if short else f"{manager} run {name}")


def _named_tasks(defined: set[str]) -> Iterator[tuple[str, str]]:
    for purpose, names in _TASKS.items():
        if name := next((name for name in names if name in defined), None):
            yield purpose, name


def _go(_: Folder, __: str) -> Iterator[Step]:
    yield Step(BUILD, "go build ./...")
    yield Step(TEST, "go test ./...")


def _cargo(folder: Folder, manifest: str) -> Iterator[Step]:
    everything = " --workspace" if at(folder.table(manifest), "workspace").get("members") else ""
    yield Step(BUILD, f"cargo build{everything}")
    yield Step(TEST, f"cargo test{everything}")


def _ruby(folder: Folder, _: str) -> Iterator[Step]:
    runner = "bundle exec "
    yield Step(INSTALL, "bundle install")
    if folder.first(".rspec", "spec/spec_helper.rb"):
        yield Step(TEST, "rspec", runner)
    elif folder.has("bin/rails") and folder.has("test/test_helper.rb"):
        yield Step(TEST, "bin/rails test")
    elif re.search(_RAKE_TEST, folder.text("Rakefile")):
        yield Step(TEST, "rake test", runner)
    if folder.has(".rubocop.yml"):
        yield Step(LINT, "rubocop", runner)


def _php(folder: Folder, manifest: str) -> Iterator[Step]:
    package = folder.table(manifest)
    yield Step(INSTALL, "composer install")
    tasks = dict(_named_tasks(set(at(package, "scripts"))))
    for purpose, name in tasks.items():
        yield Step(purpose, f"composer {name}")
    if TEST not in tasks and folder.first("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"):
        yield Step(TEST, "pest" if "pestphp/pest" in at(package, "require-dev") else "phpunit", "vendor/bin/")


def _swift(folder: Folder, manifest: str) -> Iterator[Step]:
    yield Step(BUILD, "swift build")
    if ".testTarget(" in folder.text(manifest):
        yield Step(TEST, "swift test")


def _dotnet(folder: Folder, manifest: str) -> Iterator[Step]:
    if len(folder.named(*_SOLUTIONS)) == 1:  # or else it needs to be told which
        yield Step(BUILD, "dotnet build")
        if re.search(r"Tests?\.\w+proj", folder.text(manifest)):
            yield Step(TEST, "dotnet test")


def _maven(folder: Folder, _: str) -> Iterator[Step]:
    program = "./mvnw" if folder.has("mvnw") else "mvn"
    yield Step(BUILD, f"{program} package")
    yield Step(TEST, f"{program} test")


def _gradle(folder: Folder, _: str) -> Iterator[Step]:
    program = "./gradlew" if folder.has("gradlew") else "gradle"
    yield Step(BUILD, f"{program} build")
    yield Step(TEST, f"{program} test")


def _cmake(folder: Folder, manifest: str) -> Iterator[Step]:
    text = folder.text(manifest)
    if re.search(r"(?im)^[ \t]*project\s*\(", text):
        yield Step(BUILD, "cmake -B build && cmake --build build")
        # Only at the margin: indented, it is likely to hang on an option that is off.
        if re.search(r"(?im)^(enable_testing\s*\(|include\s*\(\s*CTest\b)", text):
            yield Step(TEST, "ctest --test-dir build")


def _meson(folder: Folder, manifest: str) -> Iterator[Step]:
    if re.search(r"(?m)^project\s*\(", folder.text(manifest)):
        yield Step(BUILD, "meson setup build && meson compile -C build")
        yield Step(TEST, "meson test -C build")


def _autotools(folder: Folder, _: str) -> Iterator[Step]:
    yield Step(BUILD, ("" if folder.has("configure") else "autoreconf -i && ") + "./configure && make")
    if folder.has("Makefile.am"):
        yield Step(TEST, "make check")


def _make(folder: Folder, manifest: str) -> Iterator[Step]:
    rules = re.findall(r"(?m)^(\w[\w ./-]*)::?(?![:=])", folder.text(manifest))
    targets = [target for rule in rules for target in rule.split()]
    tasks = dict(_named_tasks(set(targets)))
    if "all" in targets:
        tasks = {BUILD: "all"} | tasks
    for purpose, name in tasks.items():
        yield Step(purpose, f"make {name}")
    if TEST not in tasks and "check" in targets:
        yield Step("check", "make check")


TOOLCHAINS = {
    "make": Toolchain("Make", ("GNUmakefile", "Makefile", "makefile"), _make),
    "python": Toolchain("Python", ("pyproject.toml", "setup.py", "Pipfile", "requirements.txt"), _python),
    "node": Toolchain("JavaScript", ("package.json",), _node),
    "go": Toolchain("Go", ("go.mod",), _go),
    "cargo": Toolchain("Rust", ("Cargo.toml",), _cargo),
    "ruby": Toolchain("Ruby", ("Gemfile",), _ruby),
    "php": Toolchain("PHP", ("composer.json",), _php),
    "swift": Toolchain("Swift", ("Package.swift",), _swift),
    "dotnet": Toolchain(".NET", _SOLUTIONS, _dotnet),
    "maven": Toolchain("Maven", ("pom.xml",), _maven),
    "gradle": Toolchain(
        "Gradle", ("build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"), _gradle
    ),
    "cmake": Toolchain("CMake", ("CMakeLists.txt",), _cmake),
    "meson": Toolchain("Meson", ("meson.build",), _meson),
    "autotools": Toolchain("Autotools", ("configure.ac",), _autotools),
}
