"""One module for each family of subcommands. A module is imported only when one of its commands runs."""
