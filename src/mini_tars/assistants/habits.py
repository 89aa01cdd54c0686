"""Noticing the words that a person puts in every prompt, such as "think step by step", without
keeping any of them.

A prompt is kept as a set of 12-bit hashes. Dozens of words share each, so no word can be read back.
"""

import re
import zlib
from collections.abc import Sequence

from mini_tars.common.text import ends, fold

_ENDS = 600  # characters read from each end of a prompt, where such phrases stand
# A habit is in this many earlier prompts, and in this share of them: in a long session, any word
# comes up twice.
_FEWEST, _SHARE = 2, 0.25


def fingerprint(prompt: str) -> str:
    """Return the hashes of a prompt's words, as one token."""
    return "".join(sorted(set(map(_hash, _words(prompt)))))


def habitual(prompt: str, earlier: Sequence[str]) -> set[str]:
    """Return the prompt's folded words that a good share of the different earlier prompts had too."""
    others = [set(re.findall("...", each)) for each in set(earlier) - {fingerprint(prompt)}]
    needed = max(_FEWEST, _SHARE * len(others))
    return {
        word for word in _words(prompt) if sum(_hash(word) in hashes for hashes in others) >= needed
    }


def _words(prompt: str) -> set[str]:
    return set(re.findall(r"\w+", fold(ends(prompt, _ENDS))))


def _hash(word: str) -> str:
    return f"{zlib.crc32(word.encode('utf-8', 'replace')) & 0xFFF:03x}"
