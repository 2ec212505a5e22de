"""Languages whose grammars fail on real files. Each module has `parse(text, exact=)`, in place of a query."""
