"""A vault, as the tools that a server lists. Notes are first read, and NumPy loaded, at the first call."""

import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars.tools.tool import Effect, Tool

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
_CONFIRM = {"confirm_novo_dominio": "boolean"}
_LESSON = dict.fromkeys(("titulo", "insight", "contexto", "dominio"), "string")
_WRITING = {
    "write_note": (_PATH | {"content": "string"}, {"frontmatter": "object"}),
    "edit_note": (_PATH | {"old_text": "string", "new_text": "string"}, {}),
    "learn": (_LESSON, {"projeto": "string", "tags": "array", "links": "array", **_CONFIRM}),
    "move": ({"from": "string", "to": "string"}, _CONFIRM),
    "delete": (_PATH, {"confirm": "boolean"}),
}


class VaultTools:
    def __init__(self, root: Path, clock: Callable[[], datetime], *, read_only: bool, auto_push: bool) -> None:
        self.read_only = read_only
        self._root, self._clock, self._auto_push = root, clock, auto_push
        self._vault: Vault | None = None
        self._turn = threading.Lock()

    def all(self) -> list[Tool]:
        def tool(name: str, effect: Effect, required: dict[str, str], optional: dict[str, str]) -> Tool:
            return Tool(f"vault_{name}", self._method(name), effect, required, optional, other_names=_ENGLISH_NAMES)

        tools = [tool(name, "reads", *arguments) for name, arguments in _READING.items()]
        for name, (required, optional) in () if self.read_only else _WRITING.items():
            tools.append(
                tool(name, "adds" if name == "learn" else "destroys", required, optional | {"preview": "boolean"})
            )
        return tools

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

                self._vault = Vault(self._root, clock=self._clock, auto_push=self._auto_push)
            return self._vault
