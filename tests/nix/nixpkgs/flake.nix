{
  description = "A stand-in for nixpkgs that has only what mem's flake uses. Nothing in it can be built.";

  outputs = _: rec {
    inherit (import ./library.nix) lib;
    legacyPackages = lib.genAttrs [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ] (import ./packages.nix);
  };
}
