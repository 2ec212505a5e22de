"""`mem-chat`: talking to agent sessions from a terminal or a script."""
