"""Making and checking a fact's identity (uid), which needs no central counter."""

import os
import re

_BYTES = 10


def is_valid(text: str) -> bool:
    """Tell whether a text can be an identity.

    More is accepted than is made here: another program may export it.
    """
    return bool(re.fullmatch(r"[0-9A-Za-z-]{1,64}", text))


def fresh() -> str:
    return os.urandom(_BYTES).hex()


def derived(*traits: str | int) -> str:
    """Hash `traits` into an identity that is the same on any machine.

    It may be stored, so callers spell them out.
    """
    import hashlib  # slow to load, and seldom needed

    text = " ".join(map(str, traits))
    return hashlib.sha256(text.encode()).hexdigest()[: 2 * _BYTES]
