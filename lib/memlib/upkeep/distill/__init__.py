"""`mem distill`: a language model turns a conversation into memories. It starts in `run.py`."""
