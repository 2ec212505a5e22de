"""Commands that keep failing for a reason other than the code under work, and what worked instead."""
