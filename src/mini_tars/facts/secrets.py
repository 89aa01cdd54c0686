"""Finding credentials in a text: private keys, tokens of well-known formats, logins in URLs, and
labelled values.

Hashes, UUIDs and variable names are not among them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.facts import labelled_secrets
from mini_tars.messages import Refusal

_PLACEHOLDER = (
    r"[<{\[]|\$[{(]|\$[A-Z_][A-Z\d_]*@|\$[a-z_]+@|%\w+%@|%s@|%\(|[*.x…•]+@"
    r"|(?:[A-Z]+_)*(?:PASSWORD|PASS|PWD|SECRET|TOKEN|SENHA)(?:_[A-Z]+)*@"
)
_TOKENS = (
    r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}",
    r"glpat-[\w-]{20}",  # GitLab
    r"xox[abeprs]-\d[\w-]{10}|xapp-\d-[\w-]{10}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{24}",  # Stripe
    # Anthropic, OpenAI and others
    r"sk-(?:ant-|proj-|svcacct-|admin-)[\w-]{24}|sk-(?:or-v1-)?[A-Za-z0-9]{32}",
    r"AIza[\w-]{35}|GOCSPX-[\w-]{24}",  # Google
    r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40}|hf_[A-Za-z0-9]{34}|dop_v1_[0-9a-f]{64}",
    r"SG\.[\w-]{22}\.[\w-]{43}|AGE-SECRET-KEY-1[0-9A-Z]{50}",
    r"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{16}",  # a signed JWT
)
_KEY = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?![\s\\nxX.…]+-----END)"
_REST_OF_KEY = r"(?s:.*?)(?:-----END[^\n]*|\Z)"
# An escape such as `%20` or `\n` ends in a letter or a digit, and yet separates words.
_WORD_START = (
    r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt])|(?<=\\x[0-9A-Fa-f]{2})|"
    r"(?<=\\u[0-9A-Fa-f]{4}))"
)
_TOKEN = rf"{_WORD_START}(?:{'|'.join(_TOKENS)})[\w-]*"
_CROSSED_OUT = r"^[\w.-]{0,14}?[xX]{8}[-_.xX]*$"
# Digits and then a path or a comma are a port, and `@sha256:` is an image's digest.
_LOGIN = (
    rf"(?<=\w)://(?!git@)(?P<user>[^\s/:\[]{{0,200}}):(?!{_PLACEHOLDER}|\d*[/?#]|"
    rf"\d+,)(?P<password>[^\s@\"]{{1,200}})"
    r"@(?!sha256:)(?P<host>\[[^\s\]]*\]?|\w[\w.@-]*)"
)
_STAND_IN = (
    r"(?:(?:your|my|the|db|sua|minha)[-_]?)?(?:password|passwd|pass|pwd|secret|token|"
    r"senha)(?:[-_]?(?:here|aqui))?"
)
_LOOPBACK = r"localhost\.?|127\.0\.0\.1\.?|\[::1\]"
_MASK = "***"


class _Found(NamedTuple):
    start: int
    end: int
    refusal: Refusal


def refuse_secrets(*texts: str) -> None:
    """Raise `looks_like_secret` if a text holds a credential, without repeating any of it."""
    for found in _found_in(_joined(texts)):
        raise found.refusal()


def has_secret(*texts: str) -> bool:
    return any(_found_in(_joined(texts)))


def masked(text: str) -> str:
    """Return a text with `***` in place of each credential."""
    pieces, position = [], 0
    for start, end in sorted(found[:2] for found in _found_in(text)):
        if start >= position:
            pieces += [text[position:start], _MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _joined(texts: tuple[str, ...]) -> str:
    return "\n,\n".join(texts)


def _found_in(text: str) -> Iterator[_Found]:
    for key in re.finditer(_KEY + _REST_OF_KEY, text):
        yield _Found(
            *key.span(),
            Refusal(
                "looks_like_secret",
                "The text holds a private key. Store where the key is kept, not the key.",
            ),
        )
    for token in re.finditer(_TOKEN, text):
        if not re.search(_CROSSED_OUT, token[0]):
            yield _Found(
                *token.span(),
                Refusal(
                    "looks_like_secret",
                    "The text holds what looks like an access token. Store the name of its "
                    "variable or vault entry instead.",
                ),
            )
    for login in re.finditer(_LOGIN, text):
        if not _is_harmless(login):
            yield _Found(
                *login.span("password"),
                Refusal(
                    "looks_like_secret",
                    "The text holds a URL with a password. Replace the password with a name such "
                    "as $PASSWORD.",
                ),
            )
    for span in labelled_secrets.spans_in(text):
        yield _Found(
            *span,
            Refusal(
                "looks_like_secret",
                "The text gives the value of a password, secret, token or key. Store where it is "
                "kept, or write a name such as $PASSWORD in its place.",
            ),
        )


def _is_harmless(login: re.Match[str]) -> bool:
    """Tell whether it is a word that stands for the password, or the login that a local service
    comes with.
    """
    user, password, host = (login[part].lower() for part in ("user", "password", "host"))
    is_stock = password == user or password in labelled_secrets.STOCK_PASSWORDS
    return bool(re.fullmatch(_STAND_IN, password) or (is_stock and re.fullmatch(_LOOPBACK, host)))
