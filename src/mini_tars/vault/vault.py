"""One vault's parts, put together."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from mini_tars.vault.reading.answers import Reading
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.writing.writer import Writing


class Vault:
    def __init__(self, root: Path, *, clock: Callable[[], datetime] = datetime.now, auto_push: bool = False) -> None:
        """`clock` gives the local time that goes into notes."""
        self.catalog = Catalog(root)
        self.finder = Finder(self.catalog)
        self._writing = Writing(self.catalog, self.finder, clock, auto_push=auto_push)
        reading = Reading(self.catalog, self.finder)
        self._readers: dict[str, Callable[..., str]] = {
            "search": reading.search,
            "get_note": reading.get_note,
            "list": reading.list_notes,
            "backlinks": reading.backlinks,
        }

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        return self._readers[name](**arguments) if name in self._readers else self._writing.call(name, **arguments)

    def warm_up(self) -> None:
        with self.catalog.current():
            self.finder.catch_up()
