"""The keys of TOML, YAML and JSON files, which can be anchored like symbols."""
