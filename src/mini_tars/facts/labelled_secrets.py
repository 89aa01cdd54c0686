"""Finding the values that a text gives to a password, a secret, a token or a key.

It reads English and Portuguese. A value has no format of its own, so it takes two things: a place
where a credential is given, and a value that is no name, placeholder, number or ordinary word. An
ordinary word counts only where nothing else could be meant, as in `DB_PASSWORD=swordfish`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

STOCK_PASSWORDS = set(
    "admin changeme dev example guest minioadmin mysql postgres redis root test user".split()
)

_SHORTEST_PASSWORD = 5
_SHORTEST_KEY = 8
_DIGITS_OF_A_PASSWORD = r"\d{5,}[1-9]"  # a setting beside the word is short, or round

# Where a credential is given

# Most texts have none of these, and are spared the patterns below.
_ANY_SIGN = (
    "pass|senha|pw|secret|segredo|token|cred|login|chave|key|bearer|authorization|identified"
    "|mysql|mariadb|mongo|docker|redis|sqlcmd|curl"
)

_PASSWORD = (
    r"pass(?:word|wd|phrase)|senha|palavra-passe"
    r"|(?<![a-z])(?:pwd|pw)|(?<=_)pass|(?<=--)pass"
)
_KIND_OF_KEY = "api|access|secret|private|account|auth|app|master|signing|encryption|license|client"
_KEY = (
    r"secret|segredo|token|credential|credencial"
    r"|chave(?: (?:d[ae] )?(?:api|acesso|secreta|privada))?"
    rf"|(?:{_KIND_OF_KEY})[-_ ]?key(?:_base)?"
)
_LABEL = rf"(?:(?P<password>{_PASSWORD})|{_KEY})(?![^\W_])"
_CLOSING = r"""[\\"'`*\]]{0,3}"""  # of a label that is quoted, or bold

_QUOTED_VALUE = r"""(?P<quote>["'`“‘])(?P<quoted>[^\n"'`”’]{1,200}?)\\?["'`”’]"""
_BARE_VALUE = r"""(?P<bare>[^\s"'`\\]{1,500})"""
_VALUE = rf"\\?(?:{_QUOTED_VALUE}|{_BARE_VALUE})"

# What may stand between the two: "the password [for the admin account] [now] [is] ..."
_OWNER_START = "for|of|to|on|in|at|d[aeo]s?|n[ao]|para|pr[ao]|padrão|atual|nova"
_OWNER = rf"(?: (?:{_OWNER_START})(?: [^\s,;:=]{{1,60}}){{0,5}}?)?"
_NOW = r"(?: (?:now|still|always|agora|ainda|sempre))?"
_CHANGED_TO = (
    r"(?:is |was |has been )?(?:set|changed|reset) to"
    r"|(?:foi )?(?:mudou |mudada |alterada )?para"
)
_IS = rf"(?:{_CHANGED_TO}|is|was|will be|é|eh|era|foi|será|to)"

_SAME_COMMAND = r"\b[^\n|;&]{0,200}? "
_CURL_USER = r"""(?:(?-i:-u)|--user)[ =]?["']?[^\s:]{1,100}"""
_ARTICLE = r"(?:(?:the|my|our|a|o|minha|nossa) )?"

# In these, nothing but the credential can follow.
_ASSIGNMENTS = (
    rf"{_LABEL}=(?!=){_VALUE}",
    rf"""{_LABEL}{_CLOSING} ?(?::=|=>|=|:) ?(?=\\?["']){_VALUE}""",
    rf"\b(?P<password>mysql\w*|mariadb[\w-]*){_SAME_COMMAND}(?-i:-p){_VALUE}",
    rf"\b(?P<password>sshpass|mongo\w*|docker login){_SAME_COMMAND}(?-i:-p) ?{_VALUE}",
    rf"\b(?P<password>redis-cli){_SAME_COMMAND}(?-i:-a) {_VALUE}",
    rf"\b(?P<password>sqlcmd){_SAME_COMMAND}(?-i:-P) ?{_VALUE}",
    rf"\b(?P<password>curl){_SAME_COMMAND}{_CURL_USER}:{_VALUE}",
    rf"""\b(?P<password>identified by|with password) (?=["']){_VALUE}""",
    rf"""{_LABEL}{_OWNER}{_NOW} {_IS}{_NOW}:? (?=["'“‘]){_VALUE}""",
)
# In these, an ordinary word may follow as well.
_MENTIONS = (
    rf"{_LABEL}{_CLOSING}{_OWNER}[ \t]*(?::=|=>|->|=(?!=)|::(?= )|:(?!:))\**[ \t]*{_VALUE}",
    rf"{_LABEL}{_CLOSING}{_OWNER}{_NOW} {_IS}{_NOW}:? {_VALUE}",
    rf"{_LABEL}{_CLOSING}[ \t]+{_VALUE}",
    rf"\b(?P<password>login|creds|credentials|credenciais)(?: {_IS}|:) [^\s/]{{1,60}} / {_VALUE}",
    rf"(?:\bbearer|authorization{_CLOSING}: ?{_CLOSING}(?:basic )?) ?{_VALUE}",
    rf"(?<!\S){_VALUE} (?:is|as|é|como) {_ARTICLE}(?:\w{{1,30}} )?{_LABEL}",
)
_NEXT_SETTING = r"[;&,](?=\w+(?:=|$))"  # of a connection string or a query

# A row need not start with a bar if the table has a header, and so a line of dashes under it.
_LINE_WITH_A_BAR = r"[^|\n]*+\|.*+\n?"
_DASHES = r"[ \t>|:]*+-[ \t|:-]*+\r?\n"
_TABLE_WITH_A_HEADER = rf"{_LINE_WITH_A_BAR}{_DASHES}(?:{_LINE_WITH_A_BAR})*"
_BARRED_ROWS = r"(?:[ \t>]*+\|.*\n?)+"
_TABLE = re.compile(rf"(?m)^(?:{_TABLE_WITH_A_HEADER}|{_BARRED_ROWS})")
_ROW = re.compile(r"[ \t>]*+(?P<cells>.+)")
_CELL = re.compile(r"(?:\\\||[^|])+")
_LONGEST_LABEL = 100  # characters of a cell that may label another

# What is no credential

_PLACEHOLDER = (
    r"[<{\[]|\$[{(]"  # <name>, ${name}
    r"|\$(?:env:)?(?:[A-Z_][A-Z\d_]*|[a-z_]+)(?![\w!@#$%])"  # $NAME
    r"|%\w+%|%[s(]|#\{"  # %NAME%, %s, #{name}
    r"|.*(?:\*{3}|[xX]{4}|\.{3}|[…•])"  # partly hidden
)
_CODE = (
    r"[A-Za-z_][\w.:]*(?:[(\[]$|\(\)|\([\w.]+[,)]|\[\w*\])"  # read(), settings[name]
    r"|[A-Za-z_]\w*(?:\.[A-Za-z_]+)+[(\[.]"  # os.environ.get
)
_VARIABLE = r"(?:[\w.]+\.)?[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_LOCATION = r"\w+://|arn:|[~.]{1,2}/|/[a-z]+/|[A-Z]:$|[\w.+-]+@[\w-]+\.[a-z]{2,}"
_NOT_A_VALUE = set(
    "true false yes no none null nil empty blank string required optional undefined hidden".split()
)

_JOINED_WORDS = r"[^\W\d]+(?:[-. ][^\W\d]+)*"
_WORDS_THEN_DIGITS = r"[^\W\d]{3,}(?:[-_.][^\W\d]+)*[-_.]\d{3,}!?"
_JOINTS = r"[-_./:()\[\]=,+|<>—–]+"

_SMALL_LETTER = r"[^\W\d_A-Z]"
_WORD = (
    rf"{_SMALL_LETTER}*+"  # word
    rf"(?:[A-Z]{{1,5}}+{_SMALL_LETTER}{{2,}}+)*+"  # Word, camelCase
    rf"(?:[A-Z]++{_SMALL_LETTER}?)?"  # WORD, camelCaseID
)
_NUMBER = r"v?\d+[a-z]{0,2}|\d+(?:bits?|bytes?|chars?|days?|dias?|min|secs?)"
_NUMBERED_TERM = (
    "sha|md|base|aes|rsa|utf|oauth|uuid|uuidv|auth|http|tls|ipv|log|u?int|float|varchar"
    "|[hrep]s|[a-z]|ec"
)
_TECHNICAL_TERM = (
    rf"(?:{_NUMBERED_TERM})\d{{1,3}}"
    r"|base64url|argon2(?:id?|d)?|pbkdf2|(?:ed|x)25519|x509"
    r"|1password|[a-z]\d{1,2}[a-z]|2fa|2captcha"
)


def spans_in(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each labelled credential starts and ends."""
    for line in re.finditer(r"[^\n]+", text):
        if not re.search(_ANY_SIGN, line[0], re.IGNORECASE):
            continue
        for start, end in _spans_in_line(line[0]):
            yield line.start() + start, line.start() + end
    for label, cell in _labelled_cells(text):
        yield from _spans_in_cell(label, cell)


def _labelled_cells(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each cell of a Markdown table with the text to its left, and with its column's name."""
    for table in _TABLE.finditer(text):
        rows = _rows_of(table)
        for row in rows:
            for left, cell in pairwise(row):
                yield left[0], cell
        for row in rows[1:]:
            for name, cell in zip(rows[0], row, strict=False):
                yield name[0], cell


def _rows_of(table: re.Match[str]) -> list[list[re.Match[str]]]:
    """Return each row's cells, whose positions are those in the whole text."""
    text = table.string
    rows = []
    for row in _ROW.finditer(text, *table.span()):
        cells = _CELL.finditer(text, *row.span("cells"))
        rows.append(list(cells))
    return rows


def _spans_in_cell(label: str, cell: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Yield the credentials in a cell, read as if the text said `label: cell`."""
    if len(label) > _LONGEST_LABEL or not re.search(_ANY_SIGN, label, re.IGNORECASE):
        return
    lead = f"{label.strip()}: "
    shift = cell.start() - len(lead)
    for start, end in _spans_in_line(lead + cell[0]):
        if start >= len(lead):
            yield shift + start, shift + end


def _spans_in_line(line: str) -> Iterator[tuple[int, int]]:
    for pattern in (*_ASSIGNMENTS, *_MENTIONS):
        is_assigned = pattern in _ASSIGNMENTS
        # A look-ahead consumes nothing: what proves to be no value may be the next label.
        for match in re.finditer(f"(?={pattern})", line, re.IGNORECASE):
            start, value = _start_and_value(match)
            is_password = bool(match.groupdict().get("password"))
            if _is_credential(value, is_password=is_password, is_assigned=is_assigned):
                yield start, start + len(value)


def _start_and_value(match: re.Match[str]) -> tuple[int, str]:
    """Return where a value starts, and the value without its quotes or what follows it."""
    if match["quote"]:
        return match.start("quoted"), match["quoted"]
    value = re.split(_NEXT_SETTING, match["bare"])[0]
    if not value.endswith("..."):
        value = value.rstrip(".,;:?)]}*")
    return match.start("bare"), value


def _is_credential(value: str, *, is_password: bool, is_assigned: bool) -> bool:
    if is_password and re.fullmatch(_DIGITS_OF_A_PASSWORD, value):
        return True
    shortest = _SHORTEST_PASSWORD if is_password else _SHORTEST_KEY
    if len(value) < shortest or _is_a_stand_in(value):
        return False
    if is_password and is_assigned:
        return not _is_a_name(value)
    if " " in value:
        return False
    return _is_made_up(value, is_password=is_password)


def _is_a_stand_in(value: str) -> bool:
    """Tell whether a value is a number, a variable, a placeholder, code, or where one is kept."""
    if re.fullmatch(r"[\d_.,-]+", value) or re.fullmatch(_VARIABLE, value):
        return True
    return bool(re.match(f"{_PLACEHOLDER}|{_CODE}|{_LOCATION}", value))


def _is_a_name(value: str) -> bool:
    """Tell whether a value only names a password, as `db_password` and `your-password-here` do."""
    lowered = value.lower()
    if lowered in STOCK_PASSWORDS or lowered in _NOT_A_VALUE:
        return True
    if not re.fullmatch(_JOINED_WORDS, value):
        return False
    if value.isupper() or "." in value:
        return True
    return bool(re.search(f"{_PASSWORD}|{_KEY}", lowered))


def _is_made_up(value: str, *, is_password: bool) -> bool:
    """Tell whether a value is more than words, numbers and technical terms, however joined."""
    parts = re.split(_JOINTS, value.lstrip("@#$!").rstrip("!"))
    odd_parts = [part for part in parts if part and not _is_ordinary(part)]
    if not is_password:
        return len("".join(odd_parts)) >= _SHORTEST_KEY
    if odd_parts:
        return True
    if not re.fullmatch(_WORDS_THEN_DIGITS, value):
        return False
    return not _is_ordinary(re.sub("[-_.]", "", value))  # sha-256 is ordinary, summer-2024 is not


def _is_ordinary(part: str) -> bool:
    if re.fullmatch(_WORD, part):
        return True
    return bool(re.fullmatch(f"{_NUMBER}|{_TECHNICAL_TERM}", part, re.IGNORECASE))
