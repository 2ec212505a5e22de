"""install.py, with real pip and a real compiler, against indexes on loopback. Small packages stand in for the rest."""

import os
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

from support.home import PROJECT

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")

# A build backend, which makes a wheel of the files that `files()` gives.
BACKEND = """
import os, subprocess, zipfile

def build_wheel(folder, *_, **__):
    name = f"{NAME}-1.0-py3-none-any.whl"
    info = {
        "METADATA": f"Metadata-Version: 2.1\\nName: {NAME}\\nVersion: 1.0\\n{METADATA}",
        "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for path, data in (files() | {f"{NAME}-1.0.dist-info/{key}": info[key] for key in info}).items():
            wheel.writestr(path, data)
    return name

build_editable = build_wheel
"""
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
MEM = """
NAME, METADATA = "mem_suite", "Provides-Extra: dev\\nRequires-Dist: llama-cpp-python>=0.3\\nRequires-Dist: other\\n"
def files(): return {}
"""
LLAMA = """
NAME, METADATA = "llama_cpp_python", ""
def files():
    assert os.path.exists(os.environ["CMAKE_ARGS"].rpartition("=")[2])
    print("[1/4] cc\\n[2/4] cc", flush=True)
    subprocess.run([*os.environ.get("CC", "cc").split(), "-shared", "-o", "llama.so", "llama.c"], check=True)
    print("[4/4] link")
    return {"llama_cpp/__init__.py": "print('compiled')", "llama_cpp/lib/libllama.so": open("llama.so", "rb").read()}
"""


class Site:
    """The makers' index under /makers, and the user's usual one under /usual. A folder's listing is its page."""

    def __init__(self, root):
        self.root, self.asked = root, []
        asked = self.asked

        class Handler(SimpleHTTPRequestHandler):
            def log_message(self, *_):
                asked.append(self.path)

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root))
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def page(self, index, package):
        (self.root / index / package).mkdir(parents=True, exist_ok=True)
        return self.root / index / package

    def add_wheel(self, index, package, files, version="0.9", platform="any"):
        name = f"{package.replace('-', '_')}-{version}"
        path = self.page(index, package) / f"{name}-py3-none-{platform}.whl"
        info = {
            "METADATA": f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n",
            "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-{platform}\n",
            "RECORD": "",
        }
        with zipfile.ZipFile(path, "w") as wheel:
            for file, data in (files | {f"{name}.dist-info/{key}": info[key] for key in info}).items():
                wheel.writestr(file, data)
        return path

    def add_prebuilt(self, library, **options):
        files = {"llama_cpp/__init__.py": "print('prebuilt')", "llama_cpp/lib/libllama.so": library}
        return self.add_wheel("makers", "llama-cpp-python", files, **options)

    def add_source(self, code):
        source = write(
            self.root / "source", pyproject_toml=BUILD_SYSTEM, backend_py=BACKEND + LLAMA, llama_c=code
        )
        with tarfile.open(
            self.page("usual", "llama-cpp-python") / "llama_cpp_python-1.0.tar.gz", "w:gz"
        ) as tar:
            tar.add(source, "llama_cpp_python-1.0")


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return folder


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("library"), llama_c="int llama;")
    subprocess.run(["cc", "-shared", "-o", "llama.so", "llama.c"], cwd=folder, check=True)
    return (folder / "llama.so").read_bytes()


@pytest.fixture(scope="module")
def pip(tmp_path_factory):
    """A virtual environment's files, which take seconds to make."""
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


@pytest.fixture
def site(home):
    site = Site(home.root / "site")
    site.add_wheel("usual", "other", {"other.py": "print('usual')"})
    site.add_source("int llama;")
    threading.Thread(target=site.server.serve_forever, args=[0.01], daemon=True).start()
    home.env |= {
        "LLAMA_WHEEL_INDEX": f"{site.url}/makers",
        "PIP_INDEX_URL": f"{site.url}/usual",
        "PIP_CONFIG_FILE": os.devnull,
    }
    yield site
    site.server.shutdown()
    site.server.server_close()


@pytest.fixture
def install(home, site, pip):
    project = BUILD_SYSTEM + '[project]\nname = "mem-suite"\ndependencies = ["llama-cpp-python>=0.3"]\n'
    clone = write(home.root / "a clone", pyproject_toml=project, backend_py=BACKEND + MEM)
    for name in ("install.py", "llama.cmake"):
        shutil.copy(PROJECT / name, clone)
    venv = shutil.copytree(pip, home.root / "venv", symlinks=True)
    return partial(home.run, sys.executable, clone / "install.py", "--venv", venv)


def installed(home):
    return home.run(home.root / "venv/bin/python", "-c", "import llama_cpp, other").stdout.split()


def test_a_prebuilt_wheel_needs_no_compiler_and_is_all_that_comes_from_its_index(
    home, site, install, library
):
    site.add_prebuilt(library)  # older than the source
    site.add_wheel("makers", "other", {"other.py": "print('makers')"}, version="9")

    assert "Using the prebuilt llama_cpp_python-0.9" in install(env={"CC": "absent"}).stdout

    assert installed(home) == ["prebuilt", "usual"]
    assert not [path for path in site.asked if path.startswith("/makers/other")]
    site.asked.clear()
    assert "llama.cpp" not in install().stdout
    assert not [path for path in site.asked if path.startswith("/makers")]


def test_with_no_wheel_for_this_machine_it_compiles_and_shows_how_far_it_is(home, site, install, library):
    site.add_prebuilt(library, platform="win_amd64")
    site.add_prebuilt(library, version="0.2")

    said = install().stdout

    assert "Compiling llama.cpp, as the index could not be reached, or has no wheel for this machine" in said
    assert "  compiled 25%\n  compiled 50%\n  compiled 100%\n" in said
    assert installed(home) == ["compiled", "usual"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("down", "could not be reached"),
        ("foreign", "does not load on this machine"),
        ("unwanted", "LLAMA_WHEEL_INDEX is empty"),
    ],
)
def test_no_wheel_and_no_compiler_is_one_message_before_anything_else_is_fetched(
    home, site, install, fault, reason
):
    site.add_prebuilt(b"a library for another system")
    index = {"down": f"{site.url}/gone", "foreign": f"{site.url}/makers", "unwanted": ""}[fault]

    result = install(env={"CXX": "false", "LLAMA_WHEEL_INDEX": index}, status=1)

    what, cure = result.stderr.splitlines()
    assert reason in what
    assert "no C and C++ compiler" in what
    assert "build-essential" in cure
    assert not [path for path in site.asked if path.startswith("/usual")]


def test_a_failed_build_shows_the_compilers_words(site, install):
    site.add_source("#error out of memory")
    said = install(env={"LLAMA_WHEEL_INDEX": ""}, status=1).stderr
    assert "out of memory" in said
    assert "[2/4] cc" in Path(said.partition("did not compile. See ")[2].strip()).read_text()


def test_a_processor_that_would_crash_gets_no_prebuilt_wheel(home, monkeypatch):
    spec = spec_from_file_location("install", PROJECT / "install.py")
    script = module_from_spec(spec)
    spec.loader.exec_module(script)
    monkeypatch.setattr(script.platform, "machine", lambda: "x86_64")
    script.CPU_INFO = home.root / "cpuinfo"

    script.CPU_INFO.write_text("flags\t\t: sse4_2 avx f16c fma bmi2 avx2\n")
    script.check_processor()
    script.CPU_INFO.write_text("flags\t\t: sse4_2 avx f16c\n")
    with pytest.raises(script.NoWheelError, match="lacks avx2, bmi2, fma"):
        script.check_processor()
