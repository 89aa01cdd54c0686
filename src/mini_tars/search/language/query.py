"""What a question asks for."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from mini_tars.common.calendar_names import MONTH_NAMES
from mini_tars.common.text import fold
from mini_tars.search.language import answers
from mini_tars.search.language.analysis import PART, SPELLING, WORD, terms
from mini_tars.search.language.periods import Span, split_period
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import (
    ENGLISH_EVERYDAY_WORDS,
    ENGLISH_STOP_WORDS,
    LIGHT_WORDS,
    PORTUGUESE_EVERYDAY_WORDS,
    PORTUGUESE_STOP_WORDS,
)
from mini_tars.search.weights import Weights

MAX_TERMS = 128

# A capital that no sentence start explains, or a ticket's number.
_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Ý][^\W_]+|(?<=[A-Z]-)\d+|(?<=#)\d+")


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[str]
    weights: list[float]
    # Places in `terms`:
    words: list[int]  # or every place, if the query has no word
    spellings: list[int]
    names: list[int]
    times: list[int]  # a fact may spell out the time too, so its words stay, to be matched exactly
    language: str | None
    spans: list[Span]
    wanted: int  # the kind of answer


def parse(text: str, weights: Weights, today: date | None = None, *, most_terms: int = MAX_TERMS) -> Query:
    """With no `today`, times are words like any other."""
    today = today if weights.period else None
    rest, time_text, spans = split_period(text, today) if today else (text, "", [])
    roles: dict[str, int] = {}
    for term, role in terms(rest):
        if len(roles) < most_terms:
            roles[term] = min(role, roles.get(term, role))
    untimed = len(roles)
    for term, _ in terms(" ".join([time_text, *_months_to_come(spans, today)]) if today else "")[:MAX_TERMS]:
        roles.setdefault(term, PART)
    names = set(map(fold, _NAME.findall(rest)))
    folded = fold(text)
    lead = sum((word in PORTUGUESE_STOP_WORDS) - (word in ENGLISH_STOP_WORDS) for word in re.findall(r"\w+", folded))
    language = "pt" if lead > 0 else "en" if lead < 0 else None
    common = are_everyday(list(roles), language)
    return Query(
        terms=list(roles),
        weights=[_weight(term, role, each, weights) for (term, role), each in zip(roles.items(), common, strict=True)],
        words=[at for at, role in enumerate(roles.values()) if role == WORD] or list(range(len(roles))),
        spellings=[at for at, role in enumerate(roles.values()) if role == SPELLING],
        names=[at for at, term in enumerate(roles) if term in names],
        times=list(range(untimed, len(roles))),
        language=language,
        spans=spans,
        wanted=answers.asked_by(folded),
    )


def _weight(term: str, role: int, is_everyday: bool, weights: Weights) -> float:
    if role != WORD:
        return weights.extra
    return weights.light if term in LIGHT_WORDS else weights.everyday if is_everyday else 1.0


def are_everyday(words: list[str], language: str | None) -> list[bool]:
    """Which of `words` are everyday words of that language, or of either if it is not known."""
    common_english, common_portuguese = _everyday_stems()
    return [
        (language != "pt" and english in common_english) or (language != "en" and portuguese in common_portuguese)
        for english, portuguese in zip(*stems(words), strict=True)
    ]


@cache
def _everyday_stems() -> tuple[set[str], set[str]]:
    return set(stems(list(ENGLISH_EVERYDAY_WORDS))[0]), set(stems(list(PORTUGUESE_EVERYDAY_WORDS))[1])


def _months_to_come(spans: list[Span], today: date) -> list[str]:
    """Nothing is dated "next month" yet, but a fact may name that month."""
    coming = [(first, (last - first).days) for first, last in spans if first > today and (last - first).days < 190]
    months = {(first + timedelta(day)).month for first, length in coming for day in range(length + 1)}
    return [name for month in sorted(months) for name in MONTH_NAMES[month - 1].split()[:2]]
