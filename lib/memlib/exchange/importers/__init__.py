"""Moving in from other memory tools: a reader for each, and one writer."""
