# Usage: sh suite.sh SITE_PACKAGES TOOLS [PYTEST_ARGUMENT...], from the project's root, with Nix's PYTHONPATH.
# Runs the tests on the mem that is installed there, with only the programs in the folder TOOLS.
set -eu
venv=$(mktemp -d)
python nix/make_venv.py "$venv" "$1"
tools=$2
shift 2
# `skipif` marks the tests that mount folders or read /proc, which a build sandbox may forbid. tests/ui needs a browser.
exec env -u PYTHONPATH HOME="$venv" PATH="$tools" "$venv/bin/pytest" --ignore tests/ui -m "not network and not skipif" "$@"
