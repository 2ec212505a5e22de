"""What the command-line programs share: flags, output, and the boundary at which errors become messages."""
