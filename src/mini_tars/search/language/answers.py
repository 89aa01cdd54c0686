"""The kind of answer that a question asks for, and the terms that could give it.

Kinds are bit flags.
"""

import re

from mini_tars.search.language.words import CHANGE_WORDS, NUMBER_WORDS, TIME_WORDS

TIME = 1
NUMBER = 2
CHANGE = 4  # no question asks for it: it marks a statement such as "we moved to…"

_ASKS_TIME = re.compile(
    r"(?:^|[,.] )(?:\w+ )?(?:when|quando)\b|\b(?:how long|quanto tempo)\b"
    r"|\b(?:what|which|que|qual)(?: [oa])? (?:year|month|day|date|ano|mes|dia|data)\b"
)
_ASKS_NUMBER = re.compile(r"\b(?:how (?:many|much|old)|quant[oa]s?)\b")


def asked_by(folded_question: str) -> int:
    """Return the kind of answer that a question asks for, or 0."""
    if _ASKS_TIME.search(folded_question):
        return TIME
    return NUMBER if _ASKS_NUMBER.search(folded_question) else 0


def given_by(term: str) -> int:
    """Return the kinds of answer that `term` could give, or 0."""
    if term[0].isdigit():
        return NUMBER | TIME if len(term) == 4 and term.startswith(("19", "20")) else NUMBER
    if term in CHANGE_WORDS:
        return CHANGE
    return TIME if term in TIME_WORDS else NUMBER if term in NUMBER_WORDS else 0
