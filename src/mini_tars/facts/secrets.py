"""Recognising credentials by formats that nothing else has. Hashes, UUIDs and variable names are not among them."""

import re

from mini_tars.errors import DomainError
from mini_tars.messages import facts as say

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
    r"sk-(?:ant-|proj-|svcacct-|admin-)[\w-]{24}|sk-(?:or-v1-)?[A-Za-z0-9]{32}",  # Anthropic, OpenAI and others
    r"AIza[\w-]{35}|GOCSPX-[\w-]{24}",  # Google
    r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40}|hf_[A-Za-z0-9]{34}|dop_v1_[0-9a-f]{64}",
    r"SG\.[\w-]{22}\.[\w-]{43}|AGE-SECRET-KEY-1[0-9A-Z]{50}",
    r"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{16}",  # a signed JWT
)
_KEY = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?![\s\\nxX.…]+-----END)"
_TOKEN = rf"(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})[\w-]*"
_CROSSED_OUT = r"^[\w.-]{0,14}?[xX]{8}[-_.xX]*$"
# Digits and then a path are a port, and `@sha256:` is an image's digest.
_LOGIN = (
    rf"(?<=\w)://(?!git@)(?P<user>[^\s/:\[]{{0,200}}):(?!{_PLACEHOLDER}|\d*[/?#])(?P<password>[^\s@\",]{{1,200}})"
    r"@(?!sha256:)(?P<host>\[[^\s\]]*\]?|\w[\w.@-]*)"
)
_STAND_IN = (
    r"(?:(?:your|my|the|db|sua|minha)[-_]?)?(?:password|passwd|pass|pwd|secret|token|senha)(?:[-_]?(?:here|aqui))?"
)
_LOOPBACK = r"localhost\.?|127\.0\.0\.1\.?|\[::1\]"
_STOCK_PASSWORDS = {*"admin changeme dev example guest minioadmin mysql postgres redis root test user".split()}


def refuse_secrets(*texts: str) -> None:
    """Raise `looks_like_secret` if a text holds a credential, without repeating any of it."""
    text = "\n,\n".join(texts)
    if re.search(_KEY, text):
        raise say.SECRET_KEY()
    if any(not re.search(_CROSSED_OUT, token) for token in re.findall(_TOKEN, text)):
        raise say.SECRET_TOKEN()
    if not all(map(_is_harmless, re.finditer(_LOGIN, text))):
        raise say.SECRET_URL()


def has_secret(text: str) -> bool:
    try:
        refuse_secrets(text)
    except DomainError:
        return True
    return False


def _is_harmless(login: re.Match[str]) -> bool:
    """Tell whether it is a word that stands for the password, or the login that a local service comes with."""
    user, password, host = (login[part].lower() for part in ("user", "password", "host"))
    is_stock = password == user or password in _STOCK_PASSWORDS
    return bool(re.fullmatch(_STAND_IN, password) or (is_stock and re.fullmatch(_LOOPBACK, host)))
