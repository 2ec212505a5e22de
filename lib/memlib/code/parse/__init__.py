"""One file's symbols, references and fingerprints, through tree-sitter."""
