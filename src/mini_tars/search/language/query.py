"""The parsing of a question into a `Query`: its weighted terms, its language, and the time and
answer it asks for.
"""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache
from itertools import islice
from typing import NamedTuple

from mini_tars.common.calendar_names import MONTH_NAMES
from mini_tars.common.text import fold
from mini_tars.search.language import answers, thesaurus
from mini_tars.search.language.analysis import PART, SPELLING, WORD, distinct_terms, terms
from mini_tars.search.language.periods import Span, split_period
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import (
    ENGLISH_EVERYDAY_WORDS,
    LIGHT_WORDS,
    NAMES_LIKE_STOP_WORDS,
    PORTUGUESE_EVERYDAY_WORDS,
    portuguese_lead,
)
from mini_tars.search.weights import Weights

MAX_TERMS = 128

# A capital that no sentence start explains, or a ticket's number.
_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Ý][^\W_]+|(?<=[A-Z]-)\d+|(?<=#)\d+")


class Query(NamedTuple):
    """A parsed question: its terms, with the weight of each and the part that it plays."""

    terms: list[str]
    weights: list[float]
    # for each term, the entries of the thesaurus that it says or helps to say
    senses: list[tuple[str, ...]]
    # Places in `terms`:
    words: list[int]  # or every place that was asked, if the query has no word
    spellings: list[int]
    names: list[int]
    products: list[int]  # members of a kind, such as MySQL
    # names, products, numbers and times: what a correction changes, rather than its subject
    values: list[int]
    times: list[int]  # a fact may spell out the time too, so its words stay, to be matched exactly
    keywords: list[int]  # other words that the answer may have, and need not
    language: str | None
    spans: list[Span]
    wanted: int  # the kind of answer


def parse(
    text: str,
    weights: Weights,
    today: date | None = None,
    keywords: Sequence[str] = (),
    *,
    most_terms: int = MAX_TERMS,
) -> Query:
    """Parse `text` and its `keywords` into a query.

    With no `today`, times are words like any other.
    """
    today = today if weights.period else None
    rest, time_text, spans = split_period(text, today) if today else (text, "", [])
    capitalised = _NAME.findall(rest)
    roles = _roles(rest, capitalised, most_terms)
    untimed = len(roles)
    for term, _ in terms(" ".join([time_text, *_months_to_come(spans, today)]) if today else "")[
        :MAX_TERMS
    ]:
        roles.setdefault(term, PART)
    folded = fold(text)
    lead = portuguese_lead(folded)
    language = "pt" if lead > 0 else "en" if lead < 0 else None
    shares = {term: share for term, share in _keyword_shares(keywords).items() if term not in roles}
    every_term = [*roles, *shares]
    common = are_everyday(every_term, language)
    senses = _senses(rest, language) if weights.synonym else {}

    places = {term: at for at, term in enumerate(roles)}
    names = [places[name] for name in {*capitalised, *map(fold, capitalised)} if name in places]
    products = [
        at
        for term, at in places.items()
        if not common[at] and any(map(thesaurus.is_member, senses.get(term, ())))
    ]
    return Query(
        terms=every_term,
        weights=[
            _weight(term, roles.get(term, WORD), each, weights)
            * (weights.keyword * shares[term] if term in shares else 1)
            for term, each in zip(every_term, common, strict=True)
        ],
        senses=[senses.get(term, ()) if roles.get(term) == WORD else () for term in every_term],
        words=[at for at, role in enumerate(roles.values()) if role == WORD]
        or list(range(len(roles) or len(shares))),
        spellings=[at for at, role in enumerate(roles.values()) if role == SPELLING],
        names=names,
        products=products,
        values=[
            *names,
            *products,
            *(at for term, at in places.items() if answers.given_by(term) & ~answers.CHANGE),
        ],
        times=list(range(untimed, len(roles))),
        keywords=list(range(len(roles), len(every_term))),
        language=language,
        spans=spans,
        wanted=answers.asked_by(folded),
    )


def _roles(text: str, capitalised: list[str], most: int) -> dict[str, int]:
    roles: dict[str, int] = {}
    for term, role in distinct_terms(text):
        if len(roles) < most:
            roles[term] = min(role, roles.get(term, role))
    # "Will" is a person in the middle of a sentence, or when nothing else is asked.
    people = capitalised if WORD in roles.values() else re.findall(r"\w+", text.title())[-1:]
    return roles | dict.fromkeys(NAMES_LIKE_STOP_WORDS.intersection(people), WORD)


def _keyword_shares(keywords: Sequence[str]) -> dict[str, float]:
    """Return each keyword word's share of weight: one word of a phrase says less than a keyword
    that stands alone.
    """
    shares: dict[str, float] = {}
    for keyword in keywords:
        words = [term for term, role in terms(keyword) if role == WORD] or [
            term for term, _ in terms(keyword)
        ]
        for word in words:
            shares[word] = max(shares.get(word, 0), len(words) ** -0.5)
    return dict(islice(shares.items(), MAX_TERMS))


def _senses(text: str, language: str | None) -> dict[str, tuple[str, ...]]:
    by_word: dict[str, tuple[str, ...]] = {}
    for entry, words in thesaurus.senses(text, language):
        for word in words:
            by_word[word] = (*by_word.get(word, ()), entry)
    return by_word


def _weight(term: str, role: int, is_everyday: bool, weights: Weights) -> float:
    if role != WORD:
        return weights.extra
    return weights.light if term in LIGHT_WORDS else weights.everyday if is_everyday else 1.0


def are_everyday(words: list[str], language: str | None) -> list[bool]:
    """Tell which of `words` are everyday words of that language, or of either if it is not known."""
    common_english, common_portuguese = _everyday_stems()
    return [
        (language != "pt" and english in common_english)
        or (language != "en" and portuguese in common_portuguese)
        for english, portuguese in zip(*stems(words), strict=True)
    ]


@cache
def _everyday_stems() -> tuple[set[str], set[str]]:
    return set(stems(list(ENGLISH_EVERYDAY_WORDS))[0]), set(
        stems(list(PORTUGUESE_EVERYDAY_WORDS))[1]
    )


def _months_to_come(spans: list[Span], today: date) -> list[str]:
    """Return the names of the months in future spans.

    Nothing is dated "next month" yet, but a fact may name it.
    """
    coming = [
        (first, (last - first).days)
        for first, last in spans
        if first > today and (last - first).days < 190
    ]
    months = {
        (first + timedelta(day)).month for first, length in coming for day in range(length + 1)
    }
    return [name for month in sorted(months) for name in MONTH_NAMES[month - 1].split()[:2]]
