"""Identifiers that need no central counter."""

import os
import re

_BYTES = 10


def is_valid(text: str) -> bool:
    """Wider than what is made here, since an export may come from another program."""
    return bool(re.fullmatch(r"[0-9A-Za-z-]{1,64}", text))


def fresh() -> str:
    return os.urandom(_BYTES).hex()


def derived(*traits: str | int) -> str:
    """Hash `traits` into an identity that is the same on any machine. It may be stored, so callers spell them out."""
    import hashlib  # slow to load, and seldom needed

    return hashlib.sha256(" ".join(map(str, traits)).encode()).hexdigest()[: 2 * _BYTES]
