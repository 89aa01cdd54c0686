"""Recognising credentials by formats that nothing else has. Hashes, UUIDs and variable names are not among them."""

import re

from mini_tars.messages import refusals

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
_FORMATS = {
    refusals.SECRET_KEY: r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----",
    refusals.SECRET_TOKEN: rf"(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})",
    # Digits and then a path are a port, and `@sha256:` is an image's digest.
    refusals.SECRET_URL: rf"(?<=\w)://(?!git@)[^\s/:\[]{{0,200}}:(?!{_PLACEHOLDER}|\d*[/?#])[^\s@\",]{{1,200}}@(?!sha256:)[\w\[]",
}


def refuse_secrets(*texts: str) -> None:
    """Raises `looks_like_secret`, without repeating any of the text."""
    for refusal, pattern in _FORMATS.items():
        if any(re.search(pattern, text) for text in texts):
            raise refusal()
