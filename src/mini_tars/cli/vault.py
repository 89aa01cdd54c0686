"""`mini-tars vault search`."""

from argparse import Namespace

from mini_tars import config
from mini_tars.models import refusal
from mini_tars.vault.vault import Vault


def search(arguments: Namespace) -> None:
    if not (root := config.vault_path(arguments.vault)):
        raise refusal("invalid_argument.no_vault")
    options = {name: getattr(arguments, name) for name in ("limit", "tipo", "folder", "tags", "status", "include_raw")}
    print(Vault(root).call("search", {"query": " ".join(arguments.query), **options}))
