# What a module defines, given a machine's values for its `programs.mem` and `services.mem` options.
pkgs: module: machine:
let
  inherit (builtins) mapAttrs;

  valuesOf = group: { mem }:
    let
      given = machine.${group}.mem or { };
      unknown = removeAttrs given (builtins.attrNames mem);
      valueOf = name: option:
        let
          value = given.${name} or option.default or (throw "${group}.mem.${name} is not set");
        in
        if option.type value then value else throw "${group}.mem.${name} has the wrong type";
    in
    assert unknown == { };
    { mem = mapAttrs valueOf mem; };

  merge = builtins.zipAttrsWith (_: values: if builtins.length values == 1 then builtins.head values else merge values);

  result = module {
    inherit pkgs;
    inherit (pkgs) lib utils;
    config = mapAttrs valuesOf result.options;
  };
in
merge result.config
