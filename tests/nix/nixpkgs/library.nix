# nixpkgs' own library where .ci/nix was given it, and else the stand-in.
if builtins.pathExists ./real then
  rec {
    lib = import ./real;
    evalModule = import ./modules.nix;
    tomlType = lib.types.attrsOf lib.types.anything;
  }
else
  rec {
    lib = import ./lib.nix;
    evalModule = import ./nixos.nix;
    tomlType = lib.types.toml;
  }
