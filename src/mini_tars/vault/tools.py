"""A vault, as the tools that a server lists. Notes are first read, and NumPy loaded, at the first call."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars.toolkit import Tool

if TYPE_CHECKING:
    from mini_tars.vault.vault import Vault

_FILTERS = {"tipo": "string", "folder": "string", "tags": "array", "status": "string"}
_PATH = {"path": "string"}
_ENGLISH_NAMES = {
    "type": "tipo",
    "title": "titulo",
    "context": "contexto",
    "domain": "dominio",
    "project": "projeto",
    "confirm_new_domain": "confirm_novo_dominio",
}
_READING = {
    "search": ({"query": "string"}, {"limit": "integer", **_FILTERS, "include_raw": "boolean"}),
    "get_note": (_PATH, {"offset": "integer"}),
    "list": ({}, {**_FILTERS, "limit": "integer", "offset": "integer"}),
    "backlinks": (_PATH, {}),
}


class VaultTools:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._vault: Vault | None = None
        self._turn = threading.Lock()

    def all(self) -> list[Tool]:
        return [
            Tool(f"vault_{name}", self._method(name), "reads", required, optional, other_names=_ENGLISH_NAMES)
            for name, (required, optional) in _READING.items()
        ]

    def warm_up(self) -> None:
        self._opened().warm_up()

    def _method(self, name: str) -> Callable[..., str]:
        def run(**arguments: Any) -> str:
            return self._opened().call(name, arguments)

        return run

    def _opened(self) -> "Vault":
        with self._turn:
            if self._vault is None:
                from mini_tars.vault.vault import Vault

                self._vault = Vault(self._root)
            return self._vault
