"""Months and weekdays in English and Portuguese, folded (no case, no accents)."""

MONTH_NAMES = (  # English, Portuguese, abbreviations
    "january janeiro jan",
    "february fevereiro feb fev",
    "march marco mar",
    "april abril apr abr",
    "may maio mai",
    "june junho jun",
    "july julho jul",
    "august agosto aug ago",
    "september setembro sep sept set",
    "october outubro oct out",
    "november novembro nov",
    "december dezembro dec dez",
)
_WEEKDAY_NAMES = """
    monday tuesday wednesday thursday friday saturday sunday
    segunda terca quarta quinta sexta sabado domingo
""".split()


def _month_numbers() -> dict[str, int]:
    numbers = {}
    for number, names in enumerate(MONTH_NAMES, 1):
        for name in names.split():
            numbers[name] = number
    return numbers


MONTHS = _month_numbers()  # January is 1
WEEKDAYS = {name: number % 7 for number, name in enumerate(_WEEKDAY_NAMES)}  # Monday is 0
