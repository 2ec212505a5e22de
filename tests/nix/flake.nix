{
  description = "Expectations of mem's flake. .ci/nix supplies both inputs.";

  inputs = {
    nixpkgs.url = "path:./nixpkgs";
    mem = {
      url = "path:../..";
      inputs.nixpkgs.follows = "nixpkgs";
    };
  };

  outputs = { mem, nixpkgs, ... }: { report = import ./expectations.nix mem nixpkgs; };
}
