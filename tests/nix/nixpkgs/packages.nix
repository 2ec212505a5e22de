# Look a name up in nixpkgs' source before adding it here: any name that is not here fails the evaluation.
system:
let
  library = import ./library.nix;
  inherit (library) lib;
  isLinux = builtins.elem system lib.platforms.linux;

  evalModule = module: machine:
    let
      config = library.evalModule pkgs module machine;
      failed = builtins.filter (each: !each.assertion) config.assertions or [ ];
    in
    if failed == [ ] then config else throw (builtins.head failed).message;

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
    "bashInteractive" "cmake" "coreutils" "dbus" "deadnix" "espeak-ng" "findutils" "gh" "gitMinimal" "gnugrep" "gnused"
    "installShellFiles" "jq" "libnotify" "makeBinaryWrapper" "ninja" "nixfmt-tree" "ruff" "statix"
  ]
  // lib.optionalAttrs isLinux (named [ "procps" "util-linux" ])
  // {
    inherit lib;
    utils.escapeSystemdExecArgs = arguments: toString (map builtins.toJSON arguments);
    stdenv = {
      hostPlatform = { inherit system isLinux; };
      shell = "${pkgs.bashInteractive}/bin/bash";
      mkDerivation = arguments: make "${arguments.pname}-${arguments.version}" arguments;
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
      type = library.tomlType;
      generate = name: value: make name { inherit value; };
    };
    testers.runNixOSTest = { name, nodes, testScript }:
      assert isLinux;
      make "vm-test-${name}" {
        inherit testScript;
        machine = evalModule (builtins.head nodes.machine.imports) nodes.machine;
      };

    python3Packages = named [
      "anyio" "apsw" "click" "gguf" "grimp" "hatchling" "httpx" "huggingface-hub" "hypothesis" "jeepney"
      "mcp" "mypy" "numpy" "platformdirs" "pytest" "pytest-xdist" "python-dateutil"
      "jinja2" "markdown-it-py" "markupsafe" "pystemmer" "pyyaml" "safetensors"
      "starlette" "tomlkit" "tqdm" "tree-sitter" "tree-sitter-c-sharp" "tree-sitter-language-pack"
      "uvicorn" "watchfiles" "wcwidth" "zstandard"
    ]
    // {
      python = make "python3" { passthru.sitePackages = "lib/python3.14/site-packages"; };
      llama-cpp-python = make "llama-cpp-python" {
        passthru = { version = "0.3.23"; src = make "source" { }; propagatedBuildInputs = [ ]; pythonImportsCheck = [ "llama_cpp" ]; };
      };
      toPythonModule = package: package;
      buildPythonApplication = arguments: pkgs.stdenv.mkDerivation arguments // { inherit (arguments) src; };
    };
  };
in
pkgs // { inherit evalModule; }
