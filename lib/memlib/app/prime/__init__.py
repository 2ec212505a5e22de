"""`mem prime`: what can be learned from a repository on the first day."""
