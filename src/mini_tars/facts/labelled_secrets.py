"""Finding the values that a text gives to a password, a secret, a token or a key, in English and
Portuguese.

A value has no format of its own, so it takes two things: a place where a credential is given, and a
value that is no name, placeholder, number or ordinary word. An ordinary word counts only where
nothing else could be meant, as in `DB_PASSWORD=swordfish`.
"""

import re
from collections.abc import Iterator

STOCK_PASSWORDS = {
    *"admin changeme dev example guest minioadmin mysql postgres redis root test user".split()
}

_SHORTEST_PASSWORD = 5
_SHORTEST_KEY = 8
_DIGITS_OF_A_PASSWORD = r"\d{5,}[1-9]"  # a setting beside the word is short, or round

# Where a credential is given

_PASSWORD = (
    r"pass(?:word|wd|phrase)|senha|palavra-passe|(?<![a-z])(?:pwd|pw)|(?<=_)pass|(?<=--)pass"
)
_KEY = (
    r"secret|segredo|token|credential|credencial|chave(?: (?:d[ae] )?(?:api|acesso|secreta|"
    r"privada))?"
    r"|(?:api|access|secret|private|account|auth|app|master|signing|encryption|license|client)[-_ "
    r"]?key(?:_base)?"
)
_LABEL = rf"(?:(?P<password>{_PASSWORD})|{_KEY})(?![^\W_])"
_VALUE = r"""\\?(?:(?P<quote>["'`“‘])(?P<quoted>[^\n"'`”’]{1,200}?)\\?["'`”’]|(?P<bare>[^\s"'`\\]{1,500}))"""
_CLOSING = r"""[\\"'`*\]]{0,3}"""  # of a label that is quoted, or bold
_OWNER = (
    r"(?: (?:for|of|to|on|in|at|d[aeo]s?|n[ao]|para|pr[ao]|padrão|atual|nova)(?: "
    r"[^\s,;:=]{1,60}){0,5}?)?"
)
_CHANGED_TO = (
    r"(?:is |was |has been )?(?:set|changed|reset) to|(?:foi )?(?:mudou |mudada |alterada )?para"
)
_IS = rf"(?:{_CHANGED_TO}|is|was|will be|é|eh|era|foi|será|to)"
_NOW = r"(?: (?:now|still|always|agora|ainda|sempre))?"
_SAME_COMMAND = r"\b[^\n|;&]{0,200}? "
# Most texts have none of these, and are spared the patterns below.
_ANY_SIGN = (
    "pass|senha|pw|secret|segredo|token|cred|login|chave|key|bearer|authorization|identified"
    "|mysql|mariadb|mongo|docker|redis|sqlcmd|curl"
)

# In these, nothing but the credential can follow.
_ASSIGNMENTS = (
    rf"{_LABEL}=(?!=){_VALUE}",
    rf"""{_LABEL}{_CLOSING} ?(?::=|=>|=|:) ?(?=\\?["']){_VALUE}""",
    rf"\b(?P<password>mysql\w*|mariadb[\w-]*){_SAME_COMMAND}(?-i:-p){_VALUE}",
    rf"\b(?P<password>sshpass|mongo\w*|docker login){_SAME_COMMAND}(?-i:-p) ?{_VALUE}",
    rf"\b(?P<password>redis-cli){_SAME_COMMAND}(?-i:-a) {_VALUE}",
    rf"\b(?P<password>sqlcmd){_SAME_COMMAND}(?-i:-P) ?{_VALUE}",
    rf"""\b(?P<password>curl){_SAME_COMMAND}(?:(?-i:-u)|--user)[ =]?["']?[^\s:]{{1,100}}:{_VALUE}""",
    rf"""\b(?P<password>identified by|with password) (?=["']){_VALUE}""",
    rf"""{_LABEL}{_OWNER}{_NOW} {_IS}{_NOW}:? (?=["'“‘]){_VALUE}""",
)
# In these, an ordinary word may follow as well.
_MENTIONS = (
    rf"{_LABEL}{_CLOSING}{_OWNER}[ \t]*(?::=|=>|->|=(?!=)|:(?!:))\**[ \t]*{_VALUE}",
    rf"{_LABEL}{_CLOSING}{_OWNER}{_NOW} {_IS}{_NOW}:? {_VALUE}",
    rf"{_LABEL}{_CLOSING}[ \t]+{_VALUE}",
    rf"\b(?P<password>login|creds|credentials|credenciais)(?: {_IS}|:) [^\s/]{{1,60}} / {_VALUE}",
    rf"(?:\bbearer|authorization{_CLOSING}: ?{_CLOSING}(?:basic )?) ?{_VALUE}",
    rf"(?<!\S){_VALUE} (?:is|as|é|como) (?:(?:the|my|our|a|o|minha|nossa) )?(?:\w{{1,30}} "
    rf")?{_LABEL}",
)

# What is no credential

_PLACEHOLDER = (
    r"[<{\[]|\$[{(]|\$(?:env:)?(?:[A-Z_][A-Z\d_]*|[a-z_]+)(?![\w!@#$%])|%\w+%|%[s(]|#\{|"
    r".*(?:\*{3}|[xX]{4}|\.{3}|[…•])"
)
_CODE = r"[A-Za-z_][\w.:]*(?:[(\[]$|\(\)|\([\w.]+[,)]|\[\w*\])|[A-Za-z_]\w*(?:\.[A-Za-z_]+)+[(\[.]"
_VARIABLE = r"(?:[\w.]+\.)?[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_LOCATION = r"\w+://|arn:|[~.]{1,2}/|/[a-z]+/|[A-Z]:$|[\w.+-]+@[\w-]+\.[a-z]{2,}"
_NOT_A_VALUE = {
    *"true false yes no none null nil empty blank string required optional undefined hidden".split()
}
_SMALL = r"[^\W\d_A-Z]"
# word, Word, WORD, camelCaseID
_WORD = rf"{_SMALL}*+(?:[A-Z]{{1,5}}+{_SMALL}{{2,}}+)*+(?:[A-Z]++{_SMALL}?)?"
_NUMBER = r"v?\d+[a-z]{0,2}|\d+(?:bits?|bytes?|chars?|days?|dias?|min|secs?)"
_TECHNICAL_TERM = (
    r"(?:sha|md|base|aes|rsa|utf|oauth|uuid|uuidv|auth|http|tls|ipv|log|u?int|float|varchar|"
    r"[hrep]s|[a-z]|ec)\d{1,3}"
    r"|base64url|argon2(?:id?|d)?|pbkdf2|(?:ed|x)25519|x509|1password|[a-z]\d{1,2}[a-z]|2fa|"
    r"2captcha"
)


def spans_in(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each labelled credential starts and ends."""
    for line in re.finditer(r"[^\n]+", text):
        if re.search(_ANY_SIGN, line[0], re.IGNORECASE):
            yield from (
                (line.start() + start, line.start() + end) for start, end in _spans_in_line(line[0])
            )


def _spans_in_line(line: str) -> Iterator[tuple[int, int]]:
    for pattern in (*_ASSIGNMENTS, *_MENTIONS):
        # what is no value may be the next label
        for found in re.finditer(f"(?={pattern})", line, re.IGNORECASE):
            group = "quoted" if found["quote"] else "bare"
            value = found[group] if found["quote"] else _without_what_follows(found[group])
            is_password = bool(found.groupdict().get("password"))
            if _is_credential(value, is_password=is_password, is_assigned=pattern in _ASSIGNMENTS):
                yield found.start(group), found.start(group) + len(value)


def _without_what_follows(value: str) -> str:
    """Cut a bare value at the next setting of a connection string or a query, and before closing
    punctuation.
    """
    value = re.split(r"[;&,](?=\w+(?:=|$))", value)[0]
    return value if value.endswith("...") else value.rstrip(".,;:?)]}*")


def _is_credential(value: str, *, is_password: bool, is_assigned: bool) -> bool:
    if is_password and re.fullmatch(_DIGITS_OF_A_PASSWORD, value):
        return True
    if len(value) < (_SHORTEST_PASSWORD if is_password else _SHORTEST_KEY) or _stands_for_one(
        value
    ):
        return False
    if is_password and is_assigned:
        return not _is_a_name(value)
    if " " in value:
        return False
    return _is_made_up(value, is_password=is_password)


def _stands_for_one(value: str) -> bool:
    """Tell whether a value is a placeholder, a piece of code, a variable or the place where a
    credential is kept.
    """
    is_number = re.fullmatch(r"[\d_.,-]+", value)
    return bool(
        is_number
        or re.fullmatch(_VARIABLE, value)
        or re.match(f"{_PLACEHOLDER}|{_CODE}|{_LOCATION}", value)
    )


def _is_a_name(value: str) -> bool:
    """Tell whether what is assigned to a password only names it, as `db_password` and
    `your-password-here` do.
    """
    if value.lower() in STOCK_PASSWORDS | _NOT_A_VALUE:
        return True
    if not re.fullmatch(r"[^\W\d]+(?:[-. ][^\W\d]+)*", value):
        return False
    return value.isupper() or "." in value or bool(re.search(f"{_PASSWORD}|{_KEY}", value.lower()))


def _is_made_up(value: str, *, is_password: bool) -> bool:
    """Tell whether a value is more than words, numbers and technical terms, however they are
    joined.
    """
    parts = re.split(r"[-_./:()\[\]=,+|<>—–]+", value.lstrip("@#$!").rstrip("!"))
    odd = [part for part in parts if part and not _is_ordinary(part)]
    if is_password:
        has_words_and_digits = re.fullmatch(r"[^\W\d]{3,}(?:[-_.][^\W\d]+)*[-_.]\d{3,}!?", value)
        return bool(odd or (has_words_and_digits and not _is_ordinary(re.sub("[-_.]", "", value))))
    return sum(map(len, odd)) >= _SHORTEST_KEY


def _is_ordinary(part: str) -> bool:
    return bool(
        re.fullmatch(_WORD, part)
        or re.fullmatch(f"{_NUMBER}|{_TECHNICAL_TERM}", part, re.IGNORECASE)
    )
