"""Source code: parsing, name resolution, the index and its graph."""
