# Look a name up in nixpkgs' source before adding it here: any name that is not here fails the evaluation.
system:
let
  lib = import ./lib.nix;
  isLinux = builtins.elem system lib.platforms.linux;

  # A real derivation, so that asking for its path evaluates every argument, which `arguments` keeps for the tests.
  make = name: arguments:
    derivation {
      inherit name system;
      builder = "/unbuildable";
      json = builtins.toJSON arguments;
    }
    // arguments.passthru or { }
    // { inherit arguments; meta = arguments.meta or { }; };
  named = names: lib.genAttrs names (name: make name { });

  pkgs = named [
    "bashInteractive" "coreutils" "dbus" "deadnix" "espeak-ng" "findutils" "gh" "gitMinimal" "gnugrep" "gnused"
    "installShellFiles" "jq" "libnotify" "makeBinaryWrapper" "nixfmt-tree" "ruff" "statix"
  ]
  // lib.optionalAttrs isLinux (named [ "procps" "util-linux" ])
  // {
    inherit lib;
    stdenv = {
      hostPlatform = { inherit system isLinux; };
      buildPlatform.canExecute = platform: platform.system == system;
    };
    callPackage = file: overrides:
      let
        f = import file;
        get = name: _: pkgs.${name} or (throw "the stand-in has no `${name}` for ${system}");
        required = builtins.functionArgs f;
        optional = builtins.filter (name: required.${name}) (builtins.attrNames required);
      in
      f (builtins.mapAttrs get (removeAttrs required optional) // overrides);
    buildEnv = { name, paths, pathsToLink, ignoreCollisions }:
      make name { inherit paths pathsToLink ignoreCollisions; };
    fetchurl = { url, sha256 }: make (baseNameOf url) { inherit url sha256; };
    linkFarm = name: entries: make name { inherit entries; };
    mkShell = make "shell";
    runCommand = name: arguments: script: make name (arguments // { inherit script; });
    formats.toml = _: {
      type = lib.types.toml;
      generate = name: value: make name { inherit value; };
    };
    testers.runNixOSTest = { name, nodes, testScript }:
      assert isLinux;
      make "vm-test-${name}" {
        inherit testScript;
        machine = import ./nixos.nix pkgs (builtins.head nodes.machine.imports) nodes.machine;
      };

    python3Packages = named [
      "anyio" "apsw" "click" "gguf" "grimp" "hatchling" "httpx" "huggingface-hub" "hypothesis" "jeepney"
      "llama-cpp-python" "mcp" "mypy" "numpy" "platformdirs" "pytest" "pytest-xdist" "python-dateutil"
      "pystemmer" "pyyaml" "safetensors"
      "starlette" "tomlkit" "tqdm" "tree-sitter" "tree-sitter-language-pack" "uvicorn" "watchfiles" "zstandard"
    ]
    // {
      python = make "python3" { passthru.sitePackages = "lib/python3.14/site-packages"; };
      buildPythonApplication = arguments: make "${arguments.pname}-${arguments.version}" arguments;
    };
  };
in
pkgs // { evalModule = import ./nixos.nix pkgs; }
