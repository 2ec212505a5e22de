"""What mem puts in each host's settings, and edits that leave the rest of a file as it was."""
