"""The command `vault search`."""

from argparse import Namespace
from datetime import datetime

from mini_tars.config import Settings
from mini_tars.messages import cli as say
from mini_tars.tools.vault import SEARCH
from mini_tars.vault.vault import Vault


def search(arguments: Namespace, settings: Settings) -> None:
    if not (root := settings.vault):
        raise say.NO_VAULT()
    opened = Vault(root, clock=lambda: datetime.now(settings.zone))
    opened.load()
    flags = {each.name: getattr(arguments, each.name) for each in SEARCH if not each.required}
    print(opened.search(" ".join(arguments.query), **flags))
