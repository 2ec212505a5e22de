{
  description = "Long-term memory for coding agents";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs =
    { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;
      eachSystem =
        outputsFor:
        lib.genAttrs [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ] (
          system: outputsFor nixpkgs.legacyPackages.${system} self.packages.${system}
        );
    in
    {
      packages = eachSystem (
        pkgs: _:
        let
          packages = import ./nix/packages.nix pkgs;
        in
        packages // { default = packages.mem; }
      );
      apps = eachSystem (_: packages: import ./nix/apps.nix packages.mem);
      checks = eachSystem (pkgs: packages: import ./nix/checks.nix pkgs packages.mem self.nixosModules.default);
      devShells = eachSystem (pkgs: packages: { default = import ./nix/shell.nix pkgs packages.mem; });
      formatter = eachSystem (pkgs: _: pkgs.nixfmt-tree);
      overlays.default = final: _: import ./nix/packages.nix final;
      nixosModules.default = import ./nix/module.nix self;
    };
}
