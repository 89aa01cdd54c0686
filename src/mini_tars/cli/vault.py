"""`mini-tars vault search`."""

from argparse import Namespace

from mini_tars import config
from mini_tars.messages import vault
from mini_tars.vault.vault import Vault


def search(arguments: Namespace) -> None:
    if not (root := config.vault_path(arguments.vault)):
        raise vault.NO_VAULT()
    options = {name: getattr(arguments, name) for name in ("limit", "tipo", "folder", "tags", "status", "include_raw")}
    print(Vault(root).call("search", {"query": " ".join(arguments.query), **options}))
