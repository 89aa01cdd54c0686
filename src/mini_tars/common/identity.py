"""Identifiers that need no central counter."""

import os

_BYTES = 10


def fresh() -> str:
    return os.urandom(_BYTES).hex()


def derived(*traits: object) -> str:
    """The same for the same traits, on any machine."""
    import hashlib  # slow to load, and seldom needed

    return hashlib.sha256(" ".join(map(str, traits)).encode()).hexdigest()[: 2 * _BYTES]
