name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  LLAMA_WHEEL_INDEX: "" # llama.cpp is compiled, and pip's cache keeps it

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - uses: actions/cache@v4
        with:
          path: .cache/models
          key: models-${{ hashFiles('lib/memlib/embed/convert.py', 'tests/support/home.py') }}
      - name: Install the programs that the tests run, and let them mount folders
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends dbus espeak-ng libnotify-bin
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the programs that the tests run
        if: runner.os == 'macOS'
        run: brew install dbus espeak-ng libnotify
      - run: make lint
      - run: make test

  nix:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: cachix/install-nix-action@v31 # it also turns on KVM, for the NixOS test
      - run: nix flake check --print-build-logs
      - name: Hold the module to its expectations under the real module system
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          NIXPKGS_LIB=$(nix eval --raw --inputs-from . nixpkgs#path)/lib \
            nix shell --inputs-from . nixpkgs#{statix,deadnix,actionlint} --command .ci/nix
      - run: nix develop --command pytest tests/test_docs.py
      - name: Find a memory by its meaning with the bundled model
        env:
          HF_HUB_OFFLINE: "1"
          MEM_HOME: ${{ runner.temp }}/mem
        run: |
          nix build .#mem-with-model
          result/bin/mem prefetch
          result/bin/mem add "We deploy on Tuesdays"
          result/bin/mem embed
          result/bin/mem ask "which weekday are releases shipped" | grep Tuesdays
