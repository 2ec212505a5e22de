"""BLAKE2 without `hashlib`, which first loads OpenSSL and then hands out this same function."""

try:
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

__all__ = ["blake2b"]
