"""The command `vault search`."""

from argparse import Namespace
from datetime import datetime

from mini_tars.config import Settings
from mini_tars.messages import refused
from mini_tars.tools.vault import SEARCH
from mini_tars.vault.vault import Vault


def search(arguments: Namespace, settings: Settings) -> None:
    if not (root := settings.vault):
        raise refused("invalid_argument", "No vault is set. Give --vault or VAULT_PATH.")
    opened = Vault(root, clock=lambda: datetime.now(settings.zone))
    opened.load()
    flags = {each.name: getattr(arguments, each.name) for each in SEARCH if not each.required}
    print(opened.search(" ".join(arguments.query), **flags))
