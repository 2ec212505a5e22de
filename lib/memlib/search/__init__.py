"""Query parsing, ranking signals and their fusion, for any kind of text."""
