{
  lib,
  stdenv,
  callPackage,
  gitMinimal,
  installShellFiles,
  makeBinaryWrapper,
  python3Packages,
  withModel ? false,
}:
let
  project = import ./project.nix;
  libraries = map (name: python3Packages.${name}) project.dependencies;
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
  pname = "mem";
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

  pythonImportsCheck = [ "memlib" ];
  nativeCheckInputs = testLibraries;
  __darwinAllowLocalNetworking = true;
  # `skipif` marks the tests that mount folders or read /proc, which a build sandbox may forbid.
  checkPhase = ''
    runHook preCheck
    for program in ${toString project.programs}; do
      env -i HOME="$TMPDIR" "$out/bin/$program" --version
    done
    python nix/make_venv.py "$TMPDIR/venv" "$out/${python3Packages.python.sitePackages}"
    env -u PYTHONPATH HOME="$TMPDIR" PATH="${testTools}/bin" \
      "$TMPDIR/venv/bin/pytest" -n "$NIX_BUILD_CORES" -m "not network and not skipif"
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
