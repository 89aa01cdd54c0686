"""The words by which a rule warns against the code that follows it, in English and Portuguese."""

import re

from mini_tars.common.markdown_marks import Fences
from mini_tars.common.text import fold

_AGAINST = re.compile(
    r"\b(?:never|(?:do|must|should) ?n[o'’]?t|(?:what|how) not|not (?:like )?this|not allowed|"
    r"avoid|forbidden"
    r"|prohibited|banned|bad|wrong|incorrect|anti\W?pa(?:tt|dr)\w+"
    r"|nunca|jamais|nao|evit[ea]r?|proibid\w+|errad\w+|incorret\w+|ruim)\b|❌"
)
_IN_FAVOUR = re.compile(
    r"\b(?:always|instead|prefer|good|correct|sempre|em vez|prefira|cert[oa]|corret[oa])\b|✅"
)
_POINTS_AT_CODE = re.compile(r"(?::|\b(?:this|following|isto|isso|assim|seguinte)[.!])[*_ ]*$")
_CAPTION = re.compile(
    r"\b(?:examples?|e\.g|such|like|this|so|before|after|becomes?|output|results?|usage"
    r"|exemplos?|ex|como|assim|isto|isso|antes|depois|saida|resultado|uso)\b"
)
_ONE_MORE = re.compile(
    r"^\W*(?:or|nor|neither|and|also|another|(?:the )?same|ou|nem|e|outr[oa]|o mesmo)\b|\b(?:too|"
    r"either|tambem)\W*$"
)


def warns(text: str) -> bool:
    """Tell whether a text, outside its fenced code, speaks against something."""
    return any(map(_AGAINST.search, _prose(text)))


def announces(text: str) -> bool:
    """Tell whether a text has a line such as "Never do this:", which may be wrapped."""
    lines = _prose(text)
    return any(
        _POINTS_AT_CODE.search(line) and _AGAINST.search(f"{above} {line}".rpartition(". ")[2])
        for above, line in zip(["", *lines], lines, strict=False)
    )


def stands_alone(lead_in: str) -> bool:
    """Tell whether a lead-in itself says what to make of its code: "Never do this:", or "Do this
    instead:".
    """
    return announces(lead_in) or bool(
        _IN_FAVOUR.search(fold(lead_in.rpartition(". ")[2])) and ":" in lead_in[-3:]
    )


def is_a_caption(lead_in: str) -> bool:
    """Tell whether a lead-in only says what its code is to the rule above: "Example:", "Bad:" or
    "Do this instead:".
    """
    words = re.findall(r"\w+", fold(lead_in))
    if len(words) > 3:
        return False
    says = (
        pattern.search(fold(lead_in)) for pattern in (_CAPTION, _AGAINST, _IN_FAVOUR, _ONE_MORE)
    )
    return len(words) <= 1 or any(says)


def goes_on(lead_in: str) -> bool:
    """Tell whether a lead-in adds an example to the one above: "or this, which is as slow:"."""
    return bool(_ONE_MORE.search(fold(lead_in)))


def _prose(text: str) -> list[str]:
    fences = Fences()
    return [fold(line) for line in text.split("\n") if not fences.holds(line)]
