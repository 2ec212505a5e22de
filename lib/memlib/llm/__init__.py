"""Optional text generation."""
