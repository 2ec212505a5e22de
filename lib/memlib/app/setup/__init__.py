"""Wiring mem into hosts, taking it out again, and checking the wiring."""
