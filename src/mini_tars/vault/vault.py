"""One vault's parts, put together."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mini_tars.vault.catalog import Catalog
from mini_tars.vault.finder import Finder
from mini_tars.vault.reading import Reading


class Vault:
    def __init__(self, root: Path) -> None:
        self.catalog = Catalog(root)
        self.finder = Finder(self.catalog)
        reading = Reading(self.catalog, self.finder)
        self._readers: dict[str, Callable[..., str]] = {
            "search": reading.search,
            "get_note": reading.get_note,
            "list": reading.list_notes,
            "backlinks": reading.backlinks,
        }

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        return self._readers[name](**arguments)

    def warm_up(self) -> None:
        with self.catalog.current():
            self.finder.catch_up()
