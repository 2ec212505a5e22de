pkgs: mem: module:
{
  package = mem;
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
