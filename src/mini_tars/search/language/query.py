"""The parsing of a question into its weighted terms, its language, and what it asks for."""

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
_HALF_A_YEAR = 190  # days: a longer span is not searched for by the names of its months

_NAME = re.compile(
    r"(?<=[\w,] )[A-ZÀ-Ý][^\W_]+"  # a capital that no sentence start explains
    r"|(?<=[A-Z]-)\d+|(?<=#)\d+"  # a ticket's number
)


class Query(NamedTuple):
    """A parsed question: its terms, with the weight of each and the part that it plays.

    The terms of the question come first, then those of its times, then its keywords. `weights` and
    `senses` have an entry for each term, and every `list[int]` holds places in `terms`.
    """

    terms: list[str]
    weights: list[float]
    senses: list[tuple[str, ...]]  # the entries of the thesaurus that a term says or helps to say
    words: list[int]  # or every place that was asked, if the query has no word
    spellings: list[int]
    names: list[int]
    products: list[int]  # members of a kind, such as MySQL
    values: list[int]  # names, products, numbers, times: what a correction changes, not its subject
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
    folded = fold(text)
    language = _language_of(folded)
    spans: list[Span] = []
    time_terms: list[str] = []
    if today and weights.period:
        text, time_wording, spans = split_period(text, today)
        time_terms = _time_terms(time_wording, spans, today)

    capitalised = _NAME.findall(text)
    roles = _roles(text, capitalised, most_terms)
    times_start = len(roles)
    for term in time_terms:
        roles.setdefault(term, PART)
    shares = {term: share for term, share in _keyword_shares(keywords).items() if term not in roles}
    all_terms = [*roles, *shares]

    everyday = are_everyday(all_terms, language)
    term_weights = _weights_of(all_terms, everyday, roles, shares, weights)

    places = {term: at for at, term in enumerate(roles)}
    words = [at for term, at in places.items() if roles[term] == WORD]
    if not words:
        words = list(range(len(roles) or len(shares)))
    names = [places[name] for name in {*capitalised, *map(fold, capitalised)} if name in places]
    senses = _senses_by_word(text, language) if weights.synonym else {}
    products = [at for term, at in places.items() if not everyday[at] and _is_product(term, senses)]
    numbers_and_times = [at for term, at in places.items() if answers.is_number_or_time(term)]

    return Query(
        terms=all_terms,
        weights=term_weights,
        senses=[senses.get(term, ()) if roles.get(term) == WORD else () for term in all_terms],
        words=words,
        spellings=[at for term, at in places.items() if roles[term] == SPELLING],
        names=names,
        products=products,
        values=[*names, *products, *numbers_and_times],
        times=list(range(times_start, len(roles))),
        keywords=list(range(len(roles), len(all_terms))),
        language=language,
        spans=spans,
        wanted=answers.asked_by(folded),
    )


def _weights_of(
    all_terms: list[str],
    everyday: Sequence[bool],
    roles: dict[str, int],
    keyword_shares: dict[str, float],
    weights: Weights,
) -> list[float]:
    """Return each term's weight. A keyword's term has only its share of a keyword's."""
    term_weights = []
    for term, is_everyday in zip(all_terms, everyday, strict=True):
        weight = _weight(term, roles.get(term, WORD), is_everyday, weights)
        if term in keyword_shares:
            weight *= weights.keyword * keyword_shares[term]
        term_weights.append(weight)
    return term_weights


def _is_product(term: str, senses: dict[str, tuple[str, ...]]) -> bool:
    return any(map(thesaurus.is_member, senses.get(term, ())))


def _language_of(folded: str) -> str | None:
    lead = portuguese_lead(folded)
    if lead > 0:
        return "pt"
    if lead < 0:
        return "en"
    return None


def _time_terms(wording: str, spans: list[Span], today: date) -> list[str]:
    """Return the terms with which a fact may spell out the time that is asked about."""
    text = " ".join([wording, *_months_to_come(spans, today)])
    return [term for term, _ in terms(text)[:MAX_TERMS]]


def _months_to_come(spans: list[Span], today: date) -> list[str]:
    """Return the names of the months in future spans, in both languages.

    Nothing is dated "next month" yet, but a fact may name it.
    """
    months: set[int] = set()
    for first, last in spans:
        length = (last - first).days
        if first > today and length < _HALF_A_YEAR:
            months.update((first + timedelta(days)).month for days in range(length + 1))
    names = []
    for month in sorted(months):
        english, portuguese, *_ = MONTH_NAMES[month - 1].split()
        names += [english, portuguese]
    return names


def _roles(text: str, capitalised: list[str], most: int) -> dict[str, int]:
    """Return the role of each of a text's first `most` terms."""
    roles: dict[str, int] = {}
    for term, role in distinct_terms(text):
        if len(roles) < most:
            roles[term] = min(role, roles.get(term, role))
    # "Will" is a person in the middle of a sentence, or when nothing else is asked.
    people = capitalised
    if WORD not in roles.values():
        people = re.findall(r"\w+", text.title())[-1:]
    for name in NAMES_LIKE_STOP_WORDS.intersection(people):
        roles[name] = WORD
    return roles


def _keyword_shares(keywords: Sequence[str]) -> dict[str, float]:
    """Return the share of a keyword's weight that each of the keywords' words has.

    One word of a phrase says less than a keyword that stands alone.
    """
    shares: dict[str, float] = {}
    for keyword in keywords:
        keyword_terms = terms(keyword)
        words = [term for term, role in keyword_terms if role == WORD]
        if not words:
            words = [term for term, _ in keyword_terms]
        for word in words:
            shares[word] = max(shares.get(word, 0), len(words) ** -0.5)
    return dict(islice(shares.items(), MAX_TERMS))


def _senses_by_word(text: str, language: str | None) -> dict[str, tuple[str, ...]]:
    by_word: dict[str, tuple[str, ...]] = {}
    for entry, words in thesaurus.senses(text, language):
        for word in words:
            by_word[word] = (*by_word.get(word, ()), entry)
    return by_word


def _weight(term: str, role: int, is_everyday: bool, weights: Weights) -> float:
    if role != WORD:
        return weights.extra
    if term in LIGHT_WORDS:
        return weights.light
    if is_everyday:
        return weights.everyday
    return 1.0


def are_everyday(words: list[str], language: str | None) -> list[bool]:
    """Tell which of `words` are everyday words of that language, or of either if it is None."""
    everyday_english, everyday_portuguese = _everyday_stems()
    english_stems, portuguese_stems = stems(words)
    everyday = []
    for english, portuguese in zip(english_stems, portuguese_stems, strict=True):
        in_english = language != "pt" and english in everyday_english
        in_portuguese = language != "en" and portuguese in everyday_portuguese
        everyday.append(in_english or in_portuguese)
    return everyday


@cache
def _everyday_stems() -> tuple[set[str], set[str]]:
    english, _ = stems(list(ENGLISH_EVERYDAY_WORDS))
    _, portuguese = stems(list(PORTUGUESE_EVERYDAY_WORDS))
    return set(english), set(portuguese)
