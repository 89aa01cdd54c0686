"""A vault, as the tools that a server lists. Notes are first read, and NumPy loaded, at the first call."""

import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars.messages import vault, vault_writing
from mini_tars.tools.tool import Argument, Tool

if TYPE_CHECKING:
    from mini_tars.vault.vault import Vault

_FILTERS = (
    Argument("tipo", "string", vault.ARGUMENT_TIPO, "TIPO", other_name="type"),
    Argument("folder", "string", vault.ARGUMENT_FOLDER, "FOLDER"),
    Argument("tags", "array", vault.ARGUMENT_TAGS, "A,B"),
    Argument("status", "string", vault.ARGUMENT_STATUS, "STATUS"),
)
_PATH = Argument("path", "string", vault.ARGUMENT_PATH, required=True)
_OFFSET = Argument("offset", "integer", vault.ARGUMENT_OFFSET)
_PREVIEW = Argument("preview", "boolean", vault_writing.ARGUMENT_PREVIEW)
_NEW_DOMAIN = Argument(
    "confirm_novo_dominio", "boolean", vault_writing.ARGUMENT_CONFIRM_NOVO_DOMINIO, other_name="confirm_new_domain"
)
SEARCH = (
    Argument("query", "string", vault.ARGUMENT_VAULT_SEARCH_QUERY, required=True),
    Argument("limit", "integer", vault.ARGUMENT_VAULT_SEARCH_LIMIT, "N"),
    *_FILTERS,
    Argument("include_raw", "boolean", vault.ARGUMENT_INCLUDE_RAW),
)
_LIST = (*_FILTERS, Argument("limit", "integer", vault.ARGUMENT_VAULT_LIST_LIMIT), _OFFSET)
_WRITE_NOTE = (
    _PATH,
    Argument("content", "string", vault_writing.ARGUMENT_CONTENT, required=True),
    Argument("frontmatter", "object", vault_writing.ARGUMENT_FRONTMATTER),
    _PREVIEW,
)
_EDIT_NOTE = (
    _PATH,
    Argument("old_text", "string", vault_writing.ARGUMENT_OLD_TEXT, required=True),
    Argument("new_text", "string", vault_writing.ARGUMENT_NEW_TEXT, required=True),
    _PREVIEW,
)
_LEARN = (
    Argument("titulo", "string", vault_writing.ARGUMENT_TITULO, required=True, other_name="title"),
    Argument("insight", "string", vault_writing.ARGUMENT_INSIGHT, required=True),
    Argument("contexto", "string", vault_writing.ARGUMENT_CONTEXTO, required=True, other_name="context"),
    Argument("dominio", "string", vault_writing.ARGUMENT_DOMINIO, required=True, other_name="domain"),
    Argument("projeto", "string", vault_writing.ARGUMENT_PROJETO, other_name="project"),
    Argument("tags", "array", vault_writing.ARGUMENT_VAULT_LEARN_TAGS),
    Argument("links", "array", vault_writing.ARGUMENT_LINKS),
    _NEW_DOMAIN,
    _PREVIEW,
)
_MOVE = (
    Argument("from", "string", vault_writing.ARGUMENT_FROM, required=True),
    Argument("to", "string", vault_writing.ARGUMENT_TO, required=True),
    _NEW_DOMAIN,
    _PREVIEW,
)
_DELETE = (_PATH, Argument("confirm", "boolean", vault_writing.ARGUMENT_CONFIRM), _PREVIEW)


class VaultTools:
    def __init__(self, root: Path, clock: Callable[[], datetime], *, read_only: bool, auto_push: bool) -> None:
        self.read_only = read_only
        self._root, self._clock, self._auto_push = root, clock, auto_push
        self._vault: Vault | None = None
        self._turn = threading.Lock()

    def all(self) -> list[Tool]:
        run = self._method
        tools = [
            Tool("vault_search", vault.TOOL_VAULT_SEARCH, run("search"), "reads", SEARCH),
            Tool("vault_get_note", vault.TOOL_VAULT_GET_NOTE, run("get_note"), "reads", (_PATH, _OFFSET)),
            Tool("vault_list", vault.TOOL_VAULT_LIST, run("list"), "reads", _LIST),
            Tool("vault_backlinks", vault.TOOL_VAULT_BACKLINKS, run("backlinks"), "reads", (_PATH,)),
            Tool("vault_write_note", vault_writing.TOOL_VAULT_WRITE_NOTE, run("write_note"), "destroys", _WRITE_NOTE),
            Tool("vault_edit_note", vault_writing.TOOL_VAULT_EDIT_NOTE, run("edit_note"), "destroys", _EDIT_NOTE),
            Tool("vault_learn", vault_writing.TOOL_VAULT_LEARN, run("learn"), "adds", _LEARN),
            Tool("vault_move", vault_writing.TOOL_VAULT_MOVE, run("move"), "destroys", _MOVE),
            Tool("vault_delete", vault_writing.TOOL_VAULT_DELETE, run("delete"), "destroys", _DELETE),
        ]
        return [tool for tool in tools if tool.effect == "reads" or not self.read_only]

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
