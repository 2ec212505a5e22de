# What pyproject.toml and version.py say, so that Nix repeats none of it.
let
  inherit (builtins.fromTOML (builtins.readFile ../pyproject.toml)) project;
  firstGroup = pattern: text: builtins.head (builtins.match pattern text);
in
{
  inherit (project) name description;
  version = firstGroup ''.*__version__ = "([^"]+)".*'' (builtins.readFile ../lib/memlib/base/version.py);
  programs = builtins.attrNames project.scripts;
  dependencies = map (firstGroup "([a-z0-9-]+).*") project.dependencies;
}
