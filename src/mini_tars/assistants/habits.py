"""Noticing the words that a person puts in every prompt, such as "think step by step".

No word is kept: a prompt becomes a set of 12-bit hashes. Dozens of words share each hash, so none
can be read back.
"""

import re
import zlib
from collections.abc import Sequence

from mini_tars.common.text import fold, head_and_tail

_ENDS = 600  # characters read from each end of a prompt, where such phrases stand
_ONE_HASH = "..."  # in a fingerprint: three hexadecimal digits

# A habit is in this many earlier prompts, and in this share of them: in a long session, any word
# comes up twice.
_FEWEST_PROMPTS = 2
_LEAST_SHARE = 0.25


def fingerprint(prompt: str) -> str:
    """Return the hashes of a prompt's words, as one token."""
    hashes = {_hash(word) for word in _words(prompt)}
    return "".join(sorted(hashes))


def habitual(prompt: str, earlier: Sequence[str]) -> set[str]:
    """Return the prompt's folded words that a good share of the `earlier` fingerprints have too.

    A prompt that was repeated counts once, and a repeat of this very prompt not at all.
    """
    different = set(earlier) - {fingerprint(prompt)}
    earlier_hashes = [set(re.findall(_ONE_HASH, token)) for token in different]
    needed = max(_FEWEST_PROMPTS, _LEAST_SHARE * len(different))
    habits = set()
    for word in _words(prompt):
        word_hash = _hash(word)
        prompts_with_it = sum(word_hash in hashes for hashes in earlier_hashes)
        if prompts_with_it >= needed:
            habits.add(word)
    return habits


def _words(prompt: str) -> set[str]:
    text = fold(head_and_tail(prompt, _ENDS))
    return set(re.findall(r"\w+", text))


def _hash(word: str) -> str:
    checksum = zlib.crc32(word.encode("utf-8", "replace"))
    return f"{checksum & 0xFFF:03x}"
