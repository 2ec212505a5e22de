{
  lib,
  stdenv,
  callPackage,
  coreutils,
  gitMinimal,
  installShellFiles,
  makeBinaryWrapper,
  python3Packages,
  withModel ? false,
}:
let
  project = import ./project.nix;
  available =
    python3Packages
    // lib.optionalAttrs (stdenv.hostPlatform.system == "x86_64-linux") {
      llama-cpp-python = callPackage ./llama-avx2.nix { };
    };
  libraries = map (name: available.${name}) project.dependencies;
  testTools = callPackage ./test-tools.nix { };
  testLibraries = with python3Packages; [
    grimp
    hypothesis
    jeepney
    pytest
    pytest-xdist
  ];
  wrapperArguments = [
    "--suffix PATH : ${lib.makeBinPath [ gitMinimal ]}"
  ]
  ++ lib.optionals withModel [ "--set-default MEM_BUNDLED_MODELS ${callPackage ./model.nix { }}" ];
in
python3Packages.buildPythonApplication {
  pname = project.name;
  inherit (project) version;
  pyproject = true;
  src = lib.cleanSource ../.;

  build-system = [ python3Packages.hatchling ];
  dependencies = libraries;
  # The pin keeps pip from releases that download their grammars. nixpkgs puts them in the store.
  pythonRelaxDeps = [ "tree-sitter-language-pack" ];

  nativeBuildInputs = [
    installShellFiles
    makeBinaryWrapper
  ];

  # The usual wrapper starts bash on every hook, and puts mem's Python first on the PATH of the
  # commands and agents that mem starts.
  dontWrapPythonPrograms = true;
  postFixup = ''
    buildPythonPath "$out"
    for program in ${toString project.programs}; do
      patchPythonScript "$out/bin/$program"
      sed -i '1s/$/ -s/' "$out/bin/$program" # not the user's own site-packages
      wrapProgramBinary "$out/bin/$program" ${toString wrapperArguments}
    done
  ''
  + lib.optionalString (stdenv.buildPlatform.canExecute stdenv.hostPlatform) ''
    for shell in bash fish zsh; do
      HOME="$TMPDIR" "$out/bin/mem" completion "$shell" > "$TMPDIR/completion"
      installShellCompletion --cmd mem "--$shell" "$TMPDIR/completion"
    done
  '';

  pythonImportsCheck = [ "memlib" ] ++ python3Packages.llama-cpp-python.pythonImportsCheck;
  # Short, as `nix run` waits for it. The tests are in checks.nix.
  checkPhase = ''
    runHook preCheck
    env -i TMPDIR="$TMPDIR" PATH=${coreutils}/bin:${gitMinimal}/bin ${stdenv.shell} nix/smoke.sh "$out/bin"
    runHook postCheck
  '';

  passthru = { inherit libraries testLibraries testTools; };

  meta = {
    inherit (project) description;
    license = lib.licenses.mit;
    mainProgram = "mem";
    platforms = lib.platforms.linux ++ lib.platforms.darwin;
  };
}
