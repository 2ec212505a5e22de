"""What a shell command runs, and what it means to do."""
