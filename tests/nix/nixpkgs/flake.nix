{
  description = "A stand-in for nixpkgs that has only what mem's flake uses. Nothing in it can be built.";

  outputs = _: rec {
    lib = import ./lib.nix;
    legacyPackages = lib.genAttrs [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ] (import ./packages.nix);
  };
}
