"""Formatting for the vault tools' answers: lists, and a note's lines."""

from collections.abc import Iterable

from mini_tars.common.text import escape, nfc, readable
from mini_tars.messages import Message, phrases

_MOST_LISTED = 200


def listed(items: Iterable[str], *, most: int = _MOST_LISTED, empty: Message = phrases.NONE) -> str:
    """Join the distinct items with commas. Those beyond `most` are only counted."""
    distinct = list(dict.fromkeys(map(nfc, items)))
    shown = distinct[:most]
    if len(distinct) > most:
        shown.append(phrases.AND_MORE(count=len(distinct) - most))
    return ", ".join(shown) or empty()


def shown_lines(text: str) -> list[str]:
    """Return the text's lines with control characters escaped."""
    lines = readable(text).split("\n")
    return [escape(line.removesuffix("\r"), keep="\t") for line in lines]
