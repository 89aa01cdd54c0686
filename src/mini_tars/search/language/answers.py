"""The kind of answer that a question asks for, and the terms that could give it.

Kinds are bit flags.
"""

import re

from mini_tars.search.language.words import CHANGE_WORDS, NUMBER_WORDS, TIME_WORDS

TIME = 1
NUMBER = 2
CHANGE = 4  # no question asks for it: it marks a statement such as "we moved to…"

_WHEN = r"(?:^|[,.] )(?:\w+ )?(?:when|quando)\b"  # as the first or second word of a clause
_HOW_LONG = r"\b(?:how long|quanto tempo)\b"
_WHICH_DAY = r"\b(?:what|which|que|qual)(?: [oa])? (?:year|month|day|date|ano|mes|dia|data)\b"
_ASKS_TIME = re.compile(f"{_WHEN}|{_HOW_LONG}|{_WHICH_DAY}")
_ASKS_NUMBER = re.compile(r"\b(?:how (?:many|much|old)|quant[oa]s?)\b")


def asked_by(folded_question: str) -> int:
    """Return the kind of answer that a question asks for, or 0."""
    if _ASKS_TIME.search(folded_question):
        return TIME
    if _ASKS_NUMBER.search(folded_question):
        return NUMBER
    return 0


def given_by(term: str) -> int:
    """Return the kinds of answer that `term` could give, or 0."""
    if term[0].isdigit():
        is_year = len(term) == 4 and term.startswith(("19", "20"))
        return NUMBER | TIME if is_year else NUMBER
    if term in CHANGE_WORDS:
        return CHANGE
    if term in TIME_WORDS:
        return TIME
    if term in NUMBER_WORDS:
        return NUMBER
    return 0


def is_number_or_time(term: str) -> bool:
    return bool(given_by(term) & (NUMBER | TIME))
