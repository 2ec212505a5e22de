"""Keeping an agent from switching off or editing the gate itself."""
