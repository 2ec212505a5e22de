"""Usage: make_venv.py FOLDER [SOURCE...], from the project's root.

The tests scrub their environment and look for mem's programs beside Python. So this turns Nix's PYTHONPATH,
with the source folders before it, into a virtual environment that has those programs and pytest.
"""

import os
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

folder, *sources = (Path(argument).absolute() for argument in sys.argv[1:])
venv.create(folder, symlinks=True)

libraries = [*sources, *filter(None, os.environ["PYTHONPATH"].split(os.pathsep))]
site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
(site_packages / "nix.pth").write_text("".join(f"{library}\n" for library in libraries))

scripts = tomllib.loads(Path("pyproject.toml").read_text())["project"]["scripts"]
for name, target in (scripts | {"pytest": "pytest:main"}).items():
    module, function = target.split(":")
    script = folder / "bin" / name
    script.write_text(
        f"#!{folder}/bin/python\nimport sys\nfrom {module} import {function}\nsys.exit({function}())\n"
    )
    script.chmod(0o755)
