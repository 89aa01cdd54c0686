"""The one catalogue of wording, as `key: (English, Portuguese)`, in a file for each subject."""

import locale
import os

from mini_tars.common.text import escape
from mini_tars.messages import commands, refusals, tools, vault, vault_writing

CATALOGUE = refusals.ENTRIES | tools.ENTRIES | commands.ENTRIES | vault.ENTRIES | vault_writing.ENTRIES


def language() -> str:
    for variable in ("MINI_TARS_LANG", "VAULT_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        if name := os.environ.get(variable, "").strip():
            break
    else:
        name = locale.setlocale(locale.LC_CTYPE)  # Windows sets no variable: "Portuguese_Brazil.1252"
    first_subtag = name.lower().replace("-", "_").replace(".", "_").partition("_")[0]
    return "pt" if first_subtag in ("pt", "portuguese") else "en"


def say(key: str, /, **details: object) -> str:
    """The message in the user's language. No detail can add a line or a control character to it."""
    template = CATALOGUE[key][language() == "pt"]
    return template.format_map({name: escape(str(value)) for name, value in details.items()})
