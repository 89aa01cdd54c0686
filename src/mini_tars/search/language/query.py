"""What a question asks for."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from mini_tars.common.calendar_names import MONTH_NAMES
from mini_tars.common.text import fold
from mini_tars.search.language import answers, everyday
from mini_tars.search.language.analysis import PART, SPELLING, WORD, terms
from mini_tars.search.language.periods import Span, split_period
from mini_tars.search.language.words import ENGLISH_STOP_WORDS, LIGHT_WORDS, PORTUGUESE_STOP_WORDS

MAX_TERMS = 128
EXTRA = 0.7  # the weight of a part or a spelling, a word's being 1
EVERYDAY = 0.6
LIGHT = 0.3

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


def parse(text: str, today: date | None = None, *, most_terms: int = MAX_TERMS) -> Query:
    """With no `today`, times are words like any other."""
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
    common = everyday.among(list(roles), language)
    return Query(
        terms=list(roles),
        weights=[_weight(term, role, each) for (term, role), each in zip(roles.items(), common, strict=True)],
        words=[at for at, role in enumerate(roles.values()) if role == WORD] or list(range(len(roles))),
        spellings=[at for at, role in enumerate(roles.values()) if role == SPELLING],
        names=[at for at, term in enumerate(roles) if term in names],
        times=list(range(untimed, len(roles))),
        language=language,
        spans=spans,
        wanted=answers.asked_by(folded),
    )


def _weight(term: str, role: int, is_everyday: bool) -> float:
    if role != WORD:
        return EXTRA
    return LIGHT if term in LIGHT_WORDS else EVERYDAY if is_everyday else 1.0


def _months_to_come(spans: list[Span], today: date) -> list[str]:
    """Nothing is dated "next month" yet, but a fact may name that month."""
    coming = [(first, (last - first).days) for first, last in spans if first > today and (last - first).days < 190]
    months = {(first + timedelta(day)).month for first, length in coming for day in range(length + 1)}
    return [name for month in sorted(months) for name in MONTH_NAMES[month - 1].split()[:2]]
