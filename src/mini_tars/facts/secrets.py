"""Finding credentials in a text: private keys, known tokens, logins in URLs and labelled values.

Hashes, UUIDs and variable names are not among them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.facts import labelled_secrets
from mini_tars.messages import Refusal

_MASK = "***"

# Private keys

_KEY_START = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?![\s\\nxX.…]+-----END)"
_REST_OF_KEY = r"(?s:.*?)(?:-----END[^\n]*|\Z)"

# Tokens of well-known formats

_TOKEN_FORMATS = (
    r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}",  # GitHub
    r"glpat-[\w-]{20}",  # GitLab
    r"xox[abeprs]-\d[\w-]{10}|xapp-\d-[\w-]{10}",  # Slack
    r"hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{24}",  # Stripe
    r"sk-(?:ant-|proj-|svcacct-|admin-)[\w-]{24}",  # Anthropic, OpenAI
    r"sk-(?:or-v1-)?[A-Za-z0-9]{32}",  # OpenRouter and others
    r"AIza[\w-]{35}|GOCSPX-[\w-]{24}",  # Google
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[\w-]{40}",
    r"hf_[A-Za-z0-9]{34}",  # Hugging Face
    r"dop_v1_[0-9a-f]{64}",  # DigitalOcean
    r"SG\.[\w-]{22}\.[\w-]{43}",  # SendGrid
    r"AGE-SECRET-KEY-1[0-9A-Z]{50}",
    r"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{16}",  # a signed JWT
)
# An escape such as `%20` or `\n` ends in a letter or a digit, and yet separates words.
_AFTER_AN_ESCAPE = (
    r"(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt])|(?<=\\x[0-9A-Fa-f]{2})|(?<=\\u[0-9A-Fa-f]{4})"
)
_WORD_START = rf"(?:(?<![A-Za-z0-9])|{_AFTER_AN_ESCAPE})"
_TOKEN = rf"{_WORD_START}(?:{'|'.join(_TOKEN_FORMATS)})[\w-]*"
_CROSSED_OUT = r"^[\w.-]{0,14}?[xX]{8}[-_.xX]*$"

# Logins in URLs

_PLACEHOLDER = (
    r"[<{\[]|\$[{(]"  # <name>, ${name}
    r"|\$[A-Z_][A-Z\d_]*@|\$[a-z_]+@"  # $NAME
    r"|%\w+%@|%s@|%\("  # %NAME%, %s
    r"|[*.x…•]+@"  # hidden
    r"|(?:[A-Z]+_)*(?:PASSWORD|PASS|PWD|SECRET|TOKEN|SENHA)(?:_[A-Z]+)*@"
)
_PORT = r"\d*[/?#]|\d+,"  # digits, and then a path or a comma
_LOGIN = (
    r"(?<=\w)://(?!git@)(?P<user>[^\s/:\[]{0,200})"
    rf":(?!{_PLACEHOLDER}|{_PORT})(?P<password>[^\s@\"]{{1,200}})"
    r"@(?!sha256:)"  # which is an image's digest
    r"(?P<host>\[[^\s\]]*\]?|\w[\w.@-]*)"
)
_STAND_IN = (
    r"(?:(?:your|my|the|db|sua|minha)[-_]?)?"
    r"(?:password|passwd|pass|pwd|secret|token|senha)"
    r"(?:[-_]?(?:here|aqui))?"
)
_LOOPBACK = r"localhost\.?|127\.0\.0\.1\.?|\[::1\]"

_HOLDS_A_KEY = Refusal(
    "looks_like_secret",
    "The text holds a private key. Store where the key is kept, not the key.",
)
_HOLDS_A_TOKEN = Refusal(
    "looks_like_secret",
    "The text holds what looks like an access token. Store the name of its variable or vault "
    "entry instead.",
)
_HOLDS_A_LOGIN = Refusal(
    "looks_like_secret",
    "The text holds a URL with a password. Replace the password with a name such as $PASSWORD.",
)
_HOLDS_A_LABELLED_VALUE = Refusal(
    "looks_like_secret",
    "The text gives the value of a password, secret, token or key. Store where it is kept, or "
    "write a name such as $PASSWORD in its place.",
)


class _Credential(NamedTuple):
    """Where a credential stands in a text, and what to say about it."""

    span: tuple[int, int]
    refusal: Refusal


def refuse_secrets(*texts: str) -> None:
    """Raise `looks_like_secret` if a text holds a credential, without repeating any of it."""
    credential = _first_credential(texts)
    if credential:
        raise credential.refusal()


def has_secret(*texts: str) -> bool:
    """Tell whether a text holds a credential."""
    return _first_credential(texts) is not None


def lines_with_secrets(text: str) -> set[str]:
    """Return the lines of a text that hold a credential, or a part of one."""
    text += "\n"
    lines: set[str] = set()
    for start, end in (credential.span for credential in _credentials_in(text)):
        line_start = text.rfind("\n", 0, start) + 1
        line_end = text.index("\n", end - 1)
        lines.update(text[line_start:line_end].splitlines())
    return {line for line in lines if line.strip()}


def masked(text: str) -> str:
    """Return a text with `***` in place of each credential."""
    spans = sorted(credential.span for credential in _credentials_in(text))
    pieces = []
    position = 0
    for start, end in spans:
        if start >= position:  # or else it overlaps the one before
            pieces += [text[position:start], _MASK]
        position = max(position, end)
    pieces.append(text[position:])
    return "".join(pieces)


def _first_credential(texts: tuple[str, ...]) -> _Credential | None:
    return next(_credentials_in("\n,\n".join(texts)), None)


def _credentials_in(text: str) -> Iterator[_Credential]:
    for key in re.finditer(_KEY_START + _REST_OF_KEY, text):
        yield _Credential(key.span(), _HOLDS_A_KEY)
    for token in re.finditer(_TOKEN, text):
        if not re.search(_CROSSED_OUT, token[0]):
            yield _Credential(token.span(), _HOLDS_A_TOKEN)
    for login in re.finditer(_LOGIN, text):
        if not _is_harmless(login):
            yield _Credential(login.span("password"), _HOLDS_A_LOGIN)
    for span in labelled_secrets.spans_in(text):
        yield _Credential(span, _HOLDS_A_LABELLED_VALUE)


def _is_harmless(login: re.Match[str]) -> bool:
    """Tell whether a password only stands for one, or is the one a local service comes with."""
    password = login["password"].lower()
    if re.fullmatch(_STAND_IN, password):
        return True
    is_stock = password == login["user"].lower() or password in labelled_secrets.STOCK_PASSWORDS
    return is_stock and bool(re.fullmatch(_LOOPBACK, login["host"].lower()))
