"""The words by which a rule warns against the code that follows it, in English and Portuguese."""

import re

from mini_tars.common.markdown_marks import Fences
from mini_tars.common.text import fold

_AGAINST_WORDS = (
    r"never|(?:do|must|should) ?n[o'’]?t|(?:what|how) not|not (?:like )?this|not allowed"
    r"|avoid|forbidden|prohibited|banned|bad|wrong|incorrect|anti\W?pa(?:tt|dr)\w+"
    r"|nunca|jamais|nao|evit[ea]r?|proibid\w+|errad\w+|incorret\w+|ruim"
)
_IN_FAVOUR_WORDS = "always|instead|prefer|good|correct|sempre|em vez|prefira|cert[oa]|corret[oa]"
_CAPTION_WORDS = (
    r"examples?|e\.g|such|like|this|so|before|after|becomes?|output|results?|usage"
    r"|exemplos?|ex|como|assim|isto|isso|antes|depois|saida|resultado|uso"
)
_ONE_MORE_AT_THE_START = "or|nor|neither|and|also|another|(?:the )?same|ou|nem|e|outr[oa]|o mesmo"
_ONE_MORE_AT_THE_END = "too|either|tambem"

_AGAINST = re.compile(rf"\b(?:{_AGAINST_WORDS})\b|❌")
_IN_FAVOUR = re.compile(rf"\b(?:{_IN_FAVOUR_WORDS})\b|✅")
_CAPTION = re.compile(rf"\b(?:{_CAPTION_WORDS})\b")
_ONE_MORE = re.compile(rf"^\W*(?:{_ONE_MORE_AT_THE_START})\b|\b(?:{_ONE_MORE_AT_THE_END})\W*$")
_POINTS_AT_CODE = re.compile(r"(?::|\b(?:this|following|isto|isso|assim|seguinte)[.!])[*_ ]*$")


def warns(text: str) -> bool:
    """Tell whether a text, outside its fenced code, speaks against something."""
    return any(_AGAINST.search(line) for line in _folded_prose(text))


def announces(text: str) -> bool:
    """Tell whether a text has a line such as "Never do this:", which may be wrapped."""
    above = ""
    for line in _folded_prose(text):
        if _POINTS_AT_CODE.search(line) and _AGAINST.search(_last_sentence(f"{above} {line}")):
            return True
        above = line
    return False


def stands_alone(lead_in: str) -> bool:
    """Tell whether a lead-in itself says what to make of its code.

    "Never do this:" does, and so does "Do this instead:".
    """
    if announces(lead_in):
        return True
    has_a_final_colon = ":" in lead_in[-3:]
    return has_a_final_colon and bool(_IN_FAVOUR.search(fold(_last_sentence(lead_in))))


def is_a_caption(lead_in: str) -> bool:
    """Tell whether a lead-in only says what its code is to the rule above.

    "Example:", "Bad:" and "Do this instead:" are captions.
    """
    folded = fold(lead_in)
    words = re.findall(r"\w+", folded)
    if len(words) <= 1:
        return True
    if len(words) > 3:
        return False
    return any(pattern.search(folded) for pattern in (_CAPTION, _AGAINST, _IN_FAVOUR, _ONE_MORE))


def goes_on(lead_in: str) -> bool:
    """Tell whether a lead-in adds an example to the one above: "or this, which is as slow:"."""
    return bool(_ONE_MORE.search(fold(lead_in)))


def _last_sentence(text: str) -> str:
    return text.rpartition(". ")[2]


def _folded_prose(text: str) -> list[str]:
    """Return the lines that are outside fenced code, folded."""
    fences = Fences()
    return [fold(line) for line in text.split("\n") if not fences.holds(line)]
