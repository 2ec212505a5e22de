let
  inherit (builtins) all attrValues isAttrs isBool isInt isList isString;
  when = empty: condition: value: if condition then value else empty;
  isToml =
    value:
    if isAttrs value then
      all isToml (attrValues value)
    else if isList value then
      all isToml value
    else
      isString value || isInt value || isBool value;
in
rec {
  genAttrs = names: f: builtins.listToAttrs (map (name: { inherit name; value = f name; }) names);
  hasPrefix = prefix: text: builtins.substring 0 (builtins.stringLength prefix) text == prefix;
  optionals = when [ ];
  optionalAttrs = when { };
  optionalString = when "";
  makeBinPath = packages: builtins.concatStringsSep ":" (map (package: "${package}/bin") packages);
  cleanSource = path: builtins.path { inherit path; name = "source"; };
  licenses.mit = "MIT";
  platforms = {
    linux = [ "x86_64-linux" "aarch64-linux" ];
    darwin = [ "aarch64-darwin" ];
  };

  # Modules. A type is a predicate, and a definition is a list of the attribute sets that apply.
  mkIf = condition: definition: optionals condition [ definition ];
  mkMerge = builtins.concatLists;
  literalExpression = text: text;
  mkOption = { type, description, default ? null, defaultText ? null, example ? null }@option:
    assert isString description && (defaultText == null || isString defaultText);
    assert all (value: value == null || type value) [ default example ];
    option;
  mkEnableOption = description: mkOption { inherit description; type = isBool; default = false; };
  types = {
    bool = isBool;
    str = isString;
    port = value: isInt value && value >= 0 && value < 65536;
    package = value: value.type or null == "derivation";
    listOf = type: value: isList value && all type value;
    toml = isToml;
  };
}
