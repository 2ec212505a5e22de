pkgs: mem:
pkgs.mkShell {
  packages = [
    pkgs.python3Packages.python
    pkgs.python3Packages.mypy
    pkgs.deadnix
    pkgs.ruff
    pkgs.statix
  ]
  ++ mem.libraries
  ++ mem.testLibraries;

  shellHook = ''
    export PATH="${mem.testTools}/bin:$PATH"
    if [ -f nix/make_venv.py ]; then
      python nix/make_venv.py .venv-nix lib cmd
      export PATH="$PWD/.venv-nix/bin:$PATH"
      unset PYTHONPATH
    else
      echo "Run nix develop in the root of mem's checkout to get mem and pytest." >&2
    fi
  '';
}
