"""A module for each screen. Its templates are in the folder of the same name."""
