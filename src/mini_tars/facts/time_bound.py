"""Wording that holds only for a while, in English and Portuguese."""

import re

from mini_tars.common.calendar_names import MONTH_NAMES, MONTHS, WEEKDAYS
from mini_tars.common.text import fold

_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_MONTH = f"(?:{'|'.join(name for names in MONTH_NAMES for name in names.split()[:2])})"
_ANY_MONTH = f"(?:{'|'.join(MONTHS)})"  # an abbreviation is a month only beside a number: "until set", "até dez"
_DAY = r"\d{1,2}(?:st|nd|rd|th|o)?"
_PERIOD = "(?:week|weekend|month|quarter|sprint|year|semana|fim de semana|mes|trimestre|semestre|ano)"
_DATE = rf"""(?:
    {_WEEKDAY} (?!\ (?:tentativa|vez|versao|etapa|fase|linha))  # in Portuguese, most are ordinals too
    | {_MONTH} | {_ANY_MONTH}\.?\ {_DAY} | {_DAY}\ (?:of\ |de\ )?{_ANY_MONTH} | dia\ {_DAY}
    | \d{{1,2}}(?:st|nd|rd|th) (?!\ \w) | \d{{4}}-\d\d-\d\d | \d\d/\d\d | \d\d?/\d\d?/\d{{2,4}} | q[1-4]
    | tomorrow | tonight | amanha
)"""
_END_OF = rf"(?:end of|fim d[aeo]|final d[aeo]) (?:the |this )?(?:{_PERIOD}|{_MONTH}|q[1-4]|20\d\d)"

# True only near the day on which it was said.
_PASSING = re.compile(
    rf"\b(?:(?:this|next|[nd]?est[ae]|[nd]?ess[ae]|proxim[ao]) {_PERIOD}|{_PERIOD} que vem"
    rf"|(?:this|next|nest[ae]|proxim[ao]) {_WEEKDAY}|tomorrow|tonight|amanha"
    r"|for now|for the time being|for the moment|for today|today only|until further notice"
    r"|for the next (?:\w+ )?(?:days|weeks|months)|(?:pel|n)[ao]s proxim[ao]s (?:\w+ )?(?:dias|semanas|meses)"
    r"|por enquanto|por ora|por agora|por hoje|so hoje|ate segunda ordem)\b"
)
_DEADLINE = re.compile(rf"\b(?:until|till|through|ate) (?:the |[ao] )?(?:(?x:{_DATE})|{_END_OF})\b")
# A deadline that comes round again is a lasting rule: "every week, until Friday", "de segunda até sexta".
_RECURRING = re.compile(
    rf"\b(?:(?:every|each|tod[ao]s?(?: [ao]s)?|cada) (?:{_PERIOD}|{_WEEKDAY}|day|dia)(?:e?s)?"
    rf"|always|sempre|weekly|monthly|yearly|semanalmente|mensalmente"
    rf"|{_WEEKDAY}(?:-feira)? (?:until|till|through|ate) (?:a )?{_WEEKDAY})\b"
)


def is_time_bound(text: str) -> bool:
    plain = " ".join(fold(text).split())
    sentences = re.split(r"[.;!?] (?=\D)", plain)
    return any((_PASSING.search(each) or _DEADLINE.search(each)) and not _RECURRING.search(each) for each in sentences)
