"""What was decided about a piece of code, and why, from commits and conversations."""
