"""`mini-tars vault search`."""

from argparse import Namespace
from datetime import datetime

from mini_tars.common import memory
from mini_tars.config import Settings
from mini_tars.messages import vault
from mini_tars.vault.vault import Vault


def search(arguments: Namespace, settings: Settings) -> None:
    if not (root := settings.vault):
        raise vault.NO_VAULT()
    opened = Vault(root, clock=lambda: datetime.now(settings.zone))
    with memory.loading():
        opened.load()
    answer = opened.search(
        " ".join(arguments.query),
        keywords=arguments.keywords,
        limit=arguments.limit,
        tipo=arguments.tipo,
        folder=arguments.folder,
        tags=arguments.tags,
        status=arguments.status,
        include_raw=arguments.include_raw,
    )
    print(answer)
