"""The object that `memlib.open` returns, with a module for each section of docs/python.md."""
