"""`mem ui`: pages on loopback that show what mem knows, and put it right."""
