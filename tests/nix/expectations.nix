flake: nixpkgs:
let
  inherit (builtins) all attrNames attrValues concatMap deepSeq elem filter head length mapAttrs match readFile;
  has = part: text:
    let
      plain = builtins.unsafeDiscardStringContext;
    in
    builtins.replaceStrings [ (plain "${part}") ] [ "" ] text != text;
  refused = value: !(builtins.tryEval (builtins.toJSON value)).success;
  programs = [ "mem" "mem-chat" "mem-gate" "mem-mcp" "mem-watch" ];
  systems = [ "aarch64-darwin" "aarch64-linux" "x86_64-linux" ];

  outputsOn = system:
    let
      pkgs = nixpkgs.legacyPackages.${system};
      packages = flake.packages.${system};
      apps = flake.apps.${system};
      checks = flake.checks.${system};
      shell = flake.devShells.${system}.default;
      plain = packages.default.arguments;
      everything = attrValues packages ++ attrValues checks ++ [ shell flake.formatter.${system} ];
      models = pkgs.callPackage "${flake}/nix/model.nix" { };
      model = head models.arguments.entries;
      pin = match "https://huggingface.co/(.+)/resolve/(.+)/(.+)" model.path.arguments.url;
      catalog = readFile "${flake}/lib/memlib/embed/catalog.py";
    in
    {
      "every derivation evaluates, for this system" = all (each: deepSeq each.drvPath (each.system == system)) everything;
      "the apps are the five programs" = attrNames apps == [ "default" ] ++ programs
        && all (name: apps.${name}.program == "${packages.default}/bin/${name}") programs;
      "mem is the default app" = apps.default == apps.mem;
      "the version is the library's" = has ''"${plain.version}"'' (readFile "${flake}/lib/memlib/base/version.py");
      "every program is wrapped, with git" = has (toString programs) plain.postFixup && has "${pkgs.gitMinimal}/bin" plain.postFixup;
      "completions are installed" = has "installShellCompletion" plain.postFixup;
      "the package has the name in its metadata" = has ''name = "${plain.pname}"'' (readFile "${flake}/pyproject.toml");
      "the package's check is the smoke test alone" = has "nix/smoke.sh" plain.checkPhase && !has "suite" plain.checkPhase;
      "the tests are a check of the built package" = has "nix/suite.sh ${packages.default}/" checks.tests.arguments.script;
      "x86-64 alone has another llama.cpp" = elem pkgs.python3Packages.llama-cpp-python plain.dependencies == (system != "x86_64-linux");
      "only the variant bundles the model" = has models packages.mem-with-model.arguments.postFixup && !has models plain.postFixup;
      "the bundled model is the one that mem pins" = all (part: has ''"${part}"'' catalog) (pin ++ [ model.name model.path.arguments.sha256 ]);
      "the overlay gives the same packages" = flake.overlays.default pkgs pkgs == removeAttrs packages [ "default" ];
      "the shell has mem's libraries and pytest" = all (each: elem each shell.arguments.packages) (plain.dependencies ++ [ pkgs.python3Packages.pytest ]);
      "Linux alone has the VM test" = checks ? nixos == pkgs.stdenv.hostPlatform.isLinux;
    }
    // pkgs.lib.optionalAttrs pkgs.stdenv.hostPlatform.isLinux (moduleWith pkgs packages);

  moduleWith = pkgs: packages:
    let
      machine = pkgs.evalModule flake.nixosModules.default;
      installed = options: (machine { programs.mem = { enable = true; } // options; }).environment;
      serving = options: machine { services.mem = { enable = true; keyFile = "/run/key"; } // options; };
      unit = options: (serving options).systemd.services.mem.serviceConfig;
      ports = options: (serving options).networking.firewall.allowedTCPPorts;
      settings.gate.mode = "strict";
    in
    {
      "the module does nothing unasked" = machine { } == { };
      "one line installs mem, and no more" = installed { } == { systemPackages = [ packages.default ]; };
      "the package can be chosen" = (installed { package = packages.mem-with-model; }).systemPackages == [ packages.mem-with-model ];
      "settings go where mem reads them" = (installed { inherit settings; }).etc."mem/config.toml".source.arguments.value == settings
        && has ''"/etc/mem/config.toml"'' (readFile "${flake}/lib/memlib/base/paths.py");
      "the server listens on loopback" = (unit { }).ExecStart
        == ''${packages.default}/bin/mem serve --key-file %d/key "--host=127.0.0.1" "--port=7411"'';
      "the server takes more arguments" = has ''"--port=8000" "--max-body=64"'' (unit { port = 8000; extraArgs = [ "--max-body=64" ]; }).ExecStart;
      "the key is a credential" = (unit { }).LoadCredential == [ "key:/run/key" ];
      "the server is confined" = with unit { }; DynamicUser && ProtectHome && ProtectSystem == "strict" && CapabilityBoundingSet == "";
      "the firewall opens only when asked" = ports { } == [ ] && ports { openFirewall = true; } == [ 7411 ];
      "a server needs a key" = refused (machine { services.mem.enable = true; });
      "a key in the store is refused" = refused (serving { keyFile = "${builtins.storeDir}/key"; });
      "a Nix path for the key is refused" = refused (serving { keyFile = ./flake.nix; });
      "a relative key is refused" = refused (serving { keyFile = "key"; });
      "a privileged port is refused" = refused (serving { port = 80; });
    };

  lock = (builtins.fromJSON (readFile "${flake}/flake.lock")).nodes.nixpkgs;
  results = nixpkgs.lib.genAttrs systems outputsOn // {
    flake = {
      "three systems have outputs" = all (output: attrNames flake.${output} == systems) [ "apps" "checks" "devShells" "formatter" "packages" ];
      "the lock is for the flake's input" = with lock.original; has ''"${type}:${owner}/${repo}/${ref}"'' (readFile "${flake}/flake.nix");
    };
  };
  flat = concatMap attrValues (attrValues (mapAttrs (group: mapAttrs (name: holds: { inherit holds; name = "${group}: ${name}"; })) results));
  unmet = map (each: each.name) (filter (each: !each.holds) flat);
in
if unmet == [ ] then
  "${toString (length flat)} expectations hold\n"
else
  throw "not so:\n${builtins.concatStringsSep "\n" unmet}"
