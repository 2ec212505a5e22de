pkgs: {
  mem = pkgs.callPackage ./package.nix { };
  mem-with-model = pkgs.callPackage ./package.nix { withModel = true; };
}
