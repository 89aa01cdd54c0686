"""The nine vault tools and their arguments. Listing them reads no note and loads no NumPy."""

import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from keyword import iskeyword
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.errors import DomainError
from mini_tars.messages import Message, vault_tools
from mini_tars.tools.facts import SEARCH_KEYWORDS
from mini_tars.tools.tool import Argument, Effect, Tool

if TYPE_CHECKING:
    from mini_tars.vault.vault import Vault

_PASSAGES_WITH_FACTS = 3
_PATIENCE = 0.8  # seconds, so that the whole call takes under one

_FILTERS = (
    Argument("tipo", "string", vault_tools.ARGUMENT_TIPO, "TIPO", other_name="type"),
    Argument("folder", "string", vault_tools.ARGUMENT_FOLDER, "FOLDER"),
    Argument("tags", "array", vault_tools.ARGUMENT_TAGS, "A,B"),
    Argument("status", "string", vault_tools.ARGUMENT_STATUS, "STATUS"),
)
_PATH = Argument("path", "string", vault_tools.ARGUMENT_PATH, required=True)
_NAME = _PATH._replace(help=vault_tools.ARGUMENT_NAME)
_OFFSET = Argument("offset", "integer", vault_tools.ARGUMENT_OFFSET)
_HEADING = Argument("heading", "string", vault_tools.ARGUMENT_HEADING)
_PREVIEW = Argument("preview", "boolean", vault_tools.ARGUMENT_PREVIEW)
_NEW_DOMAIN = Argument(
    "confirm_novo_dominio", "boolean", vault_tools.ARGUMENT_CONFIRM_NOVO_DOMINIO, other_name="confirm_new_domain"
)
SEARCH = (
    Argument("query", "string", vault_tools.ARGUMENT_VAULT_SEARCH_QUERY, required=True),
    SEARCH_KEYWORDS,
    Argument("limit", "integer", vault_tools.ARGUMENT_VAULT_SEARCH_LIMIT, "N"),
    *_FILTERS,
    Argument("include_raw", "boolean", vault_tools.ARGUMENT_INCLUDE_RAW),
)


class _Entry(NamedTuple):
    name: str
    description: Message
    method: Callable[["Vault"], Callable[..., str]]  # picked at the call, so that listing the tools loads no vault
    effect: Effect
    arguments: Sequence[Argument]


_ENTRIES = (
    _Entry("vault_search", vault_tools.TOOL_VAULT_SEARCH, lambda opened: opened.search, "reads", SEARCH),
    _Entry(
        "vault_get_note",
        vault_tools.TOOL_VAULT_GET_NOTE,
        lambda opened: opened.get_note,
        "reads",
        (_NAME, _HEADING, _OFFSET),
    ),
    _Entry(
        "vault_list",
        vault_tools.TOOL_VAULT_LIST,
        lambda opened: opened.list_notes,
        "reads",
        (
            *_FILTERS,
            Argument("where", "object", vault_tools.ARGUMENT_WHERE),
            Argument("contains", "string", vault_tools.ARGUMENT_CONTAINS),
            Argument("since", "string", vault_tools.ARGUMENT_SINCE),
            Argument("sort", "string", vault_tools.ARGUMENT_SORT),
            Argument("overview", "boolean", vault_tools.ARGUMENT_OVERVIEW),
            Argument("limit", "integer", vault_tools.ARGUMENT_VAULT_LIST_LIMIT),
            _OFFSET,
        ),
    ),
    _Entry("vault_backlinks", vault_tools.TOOL_VAULT_BACKLINKS, lambda opened: opened.backlinks, "reads", (_NAME,)),
    _Entry(
        "vault_write_note",
        vault_tools.TOOL_VAULT_WRITE_NOTE,
        lambda opened: opened.write_note,
        "destroys",
        (
            _PATH,
            Argument("content", "string", vault_tools.ARGUMENT_CONTENT, required=True),
            Argument("frontmatter", "object", vault_tools.ARGUMENT_FRONTMATTER),
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_edit_note",
        vault_tools.TOOL_VAULT_EDIT_NOTE,
        lambda opened: opened.edit_note,
        "destroys",
        (
            _NAME,
            Argument("old_text", "string", vault_tools.ARGUMENT_OLD_TEXT, may_be_blank=True),
            Argument("new_text", "string", vault_tools.ARGUMENT_NEW_TEXT, may_be_blank=True),
            Argument("append", "string", vault_tools.ARGUMENT_APPEND),
            _HEADING,
            Argument("properties", "object", vault_tools.ARGUMENT_PROPERTIES),
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_learn",
        vault_tools.TOOL_VAULT_LEARN,
        lambda opened: opened.learn,
        "adds",
        (
            Argument("titulo", "string", vault_tools.ARGUMENT_TITULO, required=True, other_name="title"),
            Argument("insight", "string", vault_tools.ARGUMENT_INSIGHT, required=True),
            Argument("contexto", "string", vault_tools.ARGUMENT_CONTEXTO, required=True, other_name="context"),
            Argument("dominio", "string", vault_tools.ARGUMENT_DOMINIO, required=True, other_name="domain"),
            Argument("projeto", "string", vault_tools.ARGUMENT_PROJETO, other_name="project"),
            Argument("tags", "array", vault_tools.ARGUMENT_VAULT_LEARN_TAGS),
            Argument("links", "array", vault_tools.ARGUMENT_LINKS),
            Argument("force_new", "boolean", vault_tools.ARGUMENT_FORCE_NEW),
            _NEW_DOMAIN,
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_move",
        vault_tools.TOOL_VAULT_MOVE,
        lambda opened: opened.move,
        "destroys",
        (
            Argument("from", "string", vault_tools.ARGUMENT_FROM, required=True),
            Argument("to", "string", vault_tools.ARGUMENT_TO, required=True),
            _NEW_DOMAIN,
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_delete",
        vault_tools.TOOL_VAULT_DELETE,
        lambda opened: opened.delete,
        "destroys",
        (_PATH, Argument("confirm", "boolean", vault_tools.ARGUMENT_CONFIRM), _PREVIEW),
    ),
)


class VaultTools:
    def __init__(self, root: Path, clock: Callable[[], datetime], *, read_only: bool, auto_push: bool) -> None:
        from concurrent.futures import ThreadPoolExecutor  # here, since the shell reads this module for its flags

        self.read_only = read_only
        self._root, self._clock, self._auto_push = root, clock, auto_push
        self._vault: Vault | None = None
        self._turn = threading.Lock()
        self._errands = ThreadPoolExecutor(max_workers=1)

    def all(self) -> list[Tool]:
        return [self._tool(entry) for entry in _ENTRIES if entry.effect == "reads" or not self.read_only]

    def warm_up(self) -> None:
        self._opened()

    def strong_passages(self, query: str, keywords: object) -> list[tuple[str, int]]:
        """Find passages for a search of facts, which must neither wait for a loading vault nor fail with it."""
        found = self._errands.submit(lambda: self._opened().strong_passages(query, keywords, _PASSAGES_WITH_FACTS))
        try:
            return found.result(timeout=_PATIENCE)
        except (TimeoutError, DomainError):
            found.cancel()
            return []

    def _tool(self, entry: _Entry) -> Tool:
        def run(**arguments: object) -> str:
            keywords = {f"{name}_" if iskeyword(name) else name: value for name, value in arguments.items()}  # `from`
            return entry.method(self._opened())(**keywords)

        return Tool(entry.name, entry.description, run, entry.effect, entry.arguments)

    def _opened(self) -> "Vault":
        with self._turn:
            if self._vault is None:
                from mini_tars.vault.vault import Vault

                opened = Vault(self._root, clock=self._clock, auto_push=self._auto_push)
                opened.load()
                self._vault = opened
            return self._vault
