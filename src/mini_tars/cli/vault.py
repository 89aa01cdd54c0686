"""The command `vault search`."""

from argparse import Namespace
from datetime import datetime

from mini_tars.config import Settings
from mini_tars.messages import refused
from mini_tars.tools.vault import SEARCH
from mini_tars.vault.vault import Vault


def search(arguments: Namespace, settings: Settings) -> None:
    root = settings.vault
    if not root:
        raise refused("invalid_argument", "No vault is set. Give --vault or VAULT_PATH.")
    vault = Vault(root, clock=lambda: datetime.now(settings.zone))
    vault.load()
    query = " ".join(arguments.query)
    flags = {flag.name: getattr(arguments, flag.name) for flag in SEARCH if not flag.required}
    print(vault.search(query, **flags))
