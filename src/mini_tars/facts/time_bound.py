"""Telling whether a text, in English or Portuguese, says that it holds only for a while.

The patterns are for folded text, so they have no capitals and no accents.
"""

import re

from mini_tars.common.calendar_names import MONTH_NAMES, MONTHS, WEEKDAYS
from mini_tars.common.text import fold

_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_FULL_MONTH_NAMES = ["|".join(names.split()[:2]) for names in MONTH_NAMES]  # in the two languages
_MONTH = f"(?:{'|'.join(_FULL_MONTH_NAMES)})"
# An abbreviation is a month only beside a number: not in "until set" or "até dez".
_ANY_MONTH = f"(?:{'|'.join(MONTHS)})"
_DAY = r"\d{1,2}(?:st|nd|rd|th|o)?"
_PERIOD = (
    "(?:week|weekend|month|quarter|sprint|year|semana|fim de semana|mes|trimestre|semestre|ano)"
)
_UNTIL = "(?:until|till|through|ate)"

_DATE = rf"""(?x:
    # In Portuguese, most weekdays are ordinals too.
    {_WEEKDAY} (?!\ (?:tentativa|vez|versao|etapa|fase|linha))
    | {_MONTH}
    | {_ANY_MONTH}\.?\ {_DAY}
    | {_DAY}\ (?:of\ |de\ )?{_ANY_MONTH}
    | dia\ {_DAY}
    | \d{{1,2}}(?:st|nd|rd|th) (?!\ \w)
    | \d{{4}}-\d\d-\d\d | \d\d/\d\d | \d\d?/\d\d?/\d{{2,4}}
    | q[1-4]
    | tomorrow | tonight | amanha
)"""
_END_OF = rf"(?:end of|fim d[aeo]|final d[aeo]) (?:the |this )?(?:{_PERIOD}|{_MONTH}|q[1-4]|20\d\d)"
_DEADLINE = re.compile(rf"\b{_UNTIL} (?:the |[ao] )?(?:{_DATE}|{_END_OF})\b")

# These are true only near the day on which they were said.
_PASSING_PHRASES = (
    rf"(?:this|next|[nd]?est[ae]|[nd]?ess[ae]|proxim[ao]) {_PERIOD}",
    rf"{_PERIOD} que vem",
    rf"(?:this|next|nest[ae]|proxim[ao]) {_WEEKDAY}",
    r"tomorrow|tonight|amanha",
    r"for now|for the time being|for the moment|for today|today only|until further notice",
    r"for the next (?:\w+ )?(?:days|weeks|months)",
    r"(?:pel|n)[ao]s proxim[ao]s (?:\w+ )?(?:dias|semanas|meses)",
    r"por enquanto|por ora|por agora|por hoje|so hoje|ate segunda ordem",
)
_PASSING = re.compile(rf"\b(?:{'|'.join(_PASSING_PHRASES)})\b")

# A deadline that comes round again is a lasting rule: "every week, until Friday", "de segunda até
# sexta".
_RECURRING_PHRASES = (
    rf"(?:every|each|tod[ao]s?(?: [ao]s)?|cada) (?:{_PERIOD}|{_WEEKDAY}|day|dia)(?:e?s)?",
    r"always|sempre|weekly|monthly|yearly|semanalmente|mensalmente",
    rf"{_WEEKDAY}(?:-feira)? {_UNTIL} (?:a )?{_WEEKDAY}",
)
_RECURRING = re.compile(rf"\b(?:{'|'.join(_RECURRING_PHRASES)})\b")

_SENTENCE_END = r"[.;!?] (?=\D)"


def is_time_bound(text: str) -> bool:
    """Tell whether some sentence of a text sets it a time limit that does not come round again."""
    plain = " ".join(fold(text).split())
    for sentence in re.split(_SENTENCE_END, plain):
        has_a_limit = _PASSING.search(sentence) or _DEADLINE.search(sentence)
        if has_a_limit and not _RECURRING.search(sentence):
            return True
    return False
