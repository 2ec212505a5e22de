# Like nixos.nix, but with the real module system.
pkgs: module: machine:
let
  inherit (pkgs) lib;
  groups = [ "environment" "networking" "systemd" ];
  free = type: default: lib.mkOption { inherit type default; };

  inherit (lib.evalModules {
    specialArgs = { inherit pkgs; inherit (pkgs) utils; };
    modules = [
      module
      { options = lib.genAttrs groups (_: free (lib.types.attrsOf lib.types.anything) { }); }
      { options.assertions = free (lib.types.listOf lib.types.attrs) [ ]; }
      (builtins.intersectAttrs { programs = null; services = null; } machine)
    ];
  }) config;
in
lib.filterAttrs (_: value: value != { } && value != [ ]) (lib.getAttrs (groups ++ [ "assertions" ]) config)
