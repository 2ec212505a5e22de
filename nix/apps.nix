mem:
let
  app = name: {
    type = "app";
    program = "${mem}/bin/${name}";
    meta = { inherit (mem.meta) description; };
  };
  named = name: {
    inherit name;
    value = app name;
  };
in
builtins.listToAttrs (map named (import ./project.nix).programs) // { default = app "mem"; }
