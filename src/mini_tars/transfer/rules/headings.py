"""What the words of a heading tell, in English and Portuguese: a subject, an order, or nothing."""

import re

from mini_tars.common.text import fold

_CONTENTS = ("table of contents", "contents", "índice", "sumário", "toc")
_NO_SUBJECT = frozenset(
    """
    rule rules guideline guidelines guidance instruction instructions note notes general
    convention conventions project repository important other misc and for the this
    regra regras diretriz diretrizes orientacao orientacoes instrucao instrucoes nota notas
    observacoes geral gerais convencao convencoes projeto repositorio importante importantes
    outras e para o de deste
    """.split()
)
# A title with one of these says whether, or when, to do what stands under it.
_DIRECTING = re.compile(
    r"""\b(?:
        never | not? | don.?ts? | always | must | avoid\w* | forbid\w* | prohibit\w*
        | ban(?:ned)? | (?:dis)?allowed | optional | bad | wrong | mistakes? | pitfalls?
        | anti\W?patterns? | deprecated | obsolete | legacy | old
        | only | if | when | unless | before | after | these | following
        | nunca | jamais | nao | sempre | evit\w+ | proibid\w+ | permitid\w+ | opciona\w+
        | erros? | errad\w+ | armadilhas? | anti\W?padr\w+ | obsolet\w+ | legado | antig\w+
        | apenas | somente | se | quando | antes | depois | seguintes?
    )\b""",
    re.VERBOSE,
)


def names_a_subject(heading: str) -> bool:
    """Tell whether a heading says more than "Rules" or "Notes".

    One with no words, like a cross, may mean "never".
    """
    words = re.findall(r"\w+", fold(heading))
    return not words or not _NO_SUBJECT.issuperset(words)


def directs(title: str) -> bool:
    """Tell whether a title instructs, as "Never do these" does.

    Most titles only name the file or the project.
    """
    return bool(_DIRECTING.search(fold(title)))


def is_more_than_a_label(heading: str) -> bool:
    """Tell whether a heading says enough to be a rule by itself."""
    return len(heading.split()) >= 3 and heading.lower() not in _CONTENTS
