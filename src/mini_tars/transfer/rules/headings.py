"""Which headings change the meaning of the rules under them."""

import re

from mini_tars.common.text import fold

_NO_SUBJECT = frozenset(
    """rule rules guideline guidelines guidance instruction instructions note notes general convention conventions
    project repository important other misc and for the this
    regra regras diretriz diretrizes orientacao orientacoes instrucao instrucoes nota notas observacoes geral gerais
    convencao convencoes projeto repositorio importante importantes outras e para o de deste""".split()
)
# A title with one of these says whether, or when, to do what stands under it.
_DIRECTING = re.compile(
    r"\b(?:never|not?|don.?ts?|always|must|avoid\w*|forbid\w*|prohibit\w*|ban(?:ned)?|(?:dis)?allowed|optional|bad"
    r"|wrong|mistakes?|pitfalls?|anti\W?patterns?|deprecated|obsolete|legacy|old|only|if|when|unless|before|after"
    r"|these|following|nunca|jamais|nao|sempre|evit\w+|proibid\w+|permitid\w+|opciona\w+|erros?|errad\w+|armadilhas?"
    r"|anti\W?padr\w+|obsolet\w+|legado|antig\w+|apenas|somente|se|quando|antes|depois|seguintes?)\b"
)


def names_a_subject(heading: str) -> bool:
    """One with no words, such as a cross, may stand for "never"."""
    words = re.findall(r"\w+", fold(heading))
    return not words or not _NO_SUBJECT.issuperset(words)


def directs(title: str) -> bool:
    """As "Never do these" does, where most titles only name the file or the project."""
    return bool(_DIRECTING.search(fold(title)))
