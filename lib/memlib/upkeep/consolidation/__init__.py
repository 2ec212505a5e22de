"""`mem consolidate`: merging memories that say the same. It starts in `run.py`."""
