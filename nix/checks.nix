pkgs: mem: module:
let
  inherit (pkgs.python3Packages) python;
in
{
  package = mem;
  tests =
    pkgs.runCommand "mem-tests"
      {
        nativeBuildInputs = [ python ] ++ mem.libraries ++ mem.testLibraries;
        __darwinAllowLocalNetworking = true;
      }
      ''
        cp -R ${mem.src} source
        chmod -R u+w source
        cd source
        sh nix/suite.sh ${mem}/${python.sitePackages} ${mem.testTools}/bin -n "$NIX_BUILD_CORES"
        touch "$out"
      '';
  lint =
    pkgs.runCommand "mem-nix-lint"
      {
        nativeBuildInputs = [
          pkgs.deadnix
          pkgs.statix
        ];
      }
      ''
        statix check ${../.}
        deadnix --fail ${../.}
        touch "$out"
      '';
}
// pkgs.lib.optionalAttrs pkgs.stdenv.hostPlatform.isLinux {
  nixos = pkgs.testers.runNixOSTest (import ./vm-test.nix module);
}
