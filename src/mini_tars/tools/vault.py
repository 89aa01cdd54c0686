"""The nine vault tools and their arguments. Listing them reads no note and loads no NumPy."""

import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from keyword import iskeyword
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.errors import DomainError
from mini_tars.messages import Message
from mini_tars.messages import tools as say
from mini_tars.tools.facts import SEARCH_KEYWORDS
from mini_tars.tools.tool import Argument, Effect, Tool

if TYPE_CHECKING:
    from mini_tars.vault.vault import Vault

_PASSAGES_WITH_FACTS = 3
_PATIENCE = 0.8  # seconds, so that the whole call takes under one

_FILTERS = (
    Argument("tipo", "string", say.ARGUMENT_TIPO, "TIPO", other_name="type"),
    Argument("folder", "string", say.ARGUMENT_FOLDER, "FOLDER"),
    Argument("tags", "array", say.ARGUMENT_VAULT_TAGS, "A,B"),
    Argument("status", "string", say.ARGUMENT_STATUS, "STATUS"),
)
_PATH = Argument("path", "string", say.ARGUMENT_PATH, required=True)
_NAME = _PATH._replace(help=say.ARGUMENT_NAME)
_OFFSET = Argument("offset", "integer", say.ARGUMENT_OFFSET)
_HEADING = Argument("heading", "string", say.ARGUMENT_HEADING)
_PREVIEW = Argument("preview", "boolean", say.ARGUMENT_PREVIEW)
_NEW_DOMAIN = Argument(
    "confirm_novo_dominio", "boolean", say.ARGUMENT_CONFIRM_NOVO_DOMINIO, other_name="confirm_new_domain"
)
SEARCH = (
    Argument("query", "string", say.ARGUMENT_VAULT_SEARCH_QUERY, required=True),
    SEARCH_KEYWORDS,
    Argument("limit", "integer", say.ARGUMENT_VAULT_SEARCH_LIMIT, "N"),
    *_FILTERS,
    Argument("include_raw", "boolean", say.ARGUMENT_INCLUDE_RAW),
)


class _Entry(NamedTuple):
    name: str
    description: Message
    method: Callable[["Vault"], Callable[..., str]]  # picked at the call, so that listing the tools loads no vault
    effect: Effect
    arguments: Sequence[Argument]


_ENTRIES = (
    _Entry("vault_search", say.TOOL_VAULT_SEARCH, lambda opened: opened.search, "reads", SEARCH),
    _Entry(
        "vault_get_note",
        say.TOOL_VAULT_GET_NOTE,
        lambda opened: opened.get_note,
        "reads",
        (_NAME, _HEADING, _OFFSET),
    ),
    _Entry(
        "vault_list",
        say.TOOL_VAULT_LIST,
        lambda opened: opened.list_notes,
        "reads",
        (
            *_FILTERS,
            Argument("where", "object", say.ARGUMENT_WHERE),
            Argument("contains", "string", say.ARGUMENT_CONTAINS),
            Argument("tasks", "string", say.ARGUMENT_TASKS),
            Argument("due", "string", say.ARGUMENT_DUE),
            Argument("since", "string", say.ARGUMENT_VAULT_SINCE),
            Argument("sort", "string", say.ARGUMENT_SORT),
            Argument("overview", "boolean", say.ARGUMENT_OVERVIEW),
            Argument("limit", "integer", say.ARGUMENT_VAULT_LIST_LIMIT),
            _OFFSET,
        ),
    ),
    _Entry("vault_backlinks", say.TOOL_VAULT_BACKLINKS, lambda opened: opened.backlinks, "reads", (_NAME,)),
    _Entry(
        "vault_write_note",
        say.TOOL_VAULT_WRITE_NOTE,
        lambda opened: opened.write_note,
        "destroys",
        (
            _PATH,
            Argument("content", "string", say.ARGUMENT_CONTENT, may_be_blank=True),
            Argument("template", "string", say.ARGUMENT_TEMPLATE),
            Argument("frontmatter", "object", say.ARGUMENT_FRONTMATTER),
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_edit_note",
        say.TOOL_VAULT_EDIT_NOTE,
        lambda opened: opened.edit_note,
        "destroys",
        (
            _NAME,
            Argument("old_text", "string", say.ARGUMENT_OLD_TEXT, may_be_blank=True),
            Argument("new_text", "string", say.ARGUMENT_NEW_TEXT, may_be_blank=True),
            Argument("append", "string", say.ARGUMENT_APPEND),
            _HEADING,
            Argument("properties", "object", say.ARGUMENT_PROPERTIES),
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_learn",
        say.TOOL_VAULT_LEARN,
        lambda opened: opened.learn,
        "adds",
        (
            Argument("titulo", "string", say.ARGUMENT_TITULO, required=True, other_name="title"),
            Argument("insight", "string", say.ARGUMENT_INSIGHT, required=True),
            Argument("contexto", "string", say.ARGUMENT_CONTEXTO, required=True, other_name="context"),
            Argument("dominio", "string", say.ARGUMENT_DOMINIO, required=True, other_name="domain"),
            Argument("projeto", "string", say.ARGUMENT_PROJETO, other_name="project"),
            Argument("tags", "array", say.ARGUMENT_VAULT_LEARN_TAGS),
            Argument("links", "array", say.ARGUMENT_LINKS),
            Argument("force_new", "boolean", say.ARGUMENT_FORCE_NEW),
            _NEW_DOMAIN,
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_move",
        say.TOOL_VAULT_MOVE,
        lambda opened: opened.move,
        "destroys",
        (
            Argument("from", "string", say.ARGUMENT_FROM, required=True),
            Argument("to", "string", say.ARGUMENT_TO, required=True),
            _NEW_DOMAIN,
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_delete",
        say.TOOL_VAULT_DELETE,
        lambda opened: opened.delete,
        "destroys",
        (_PATH, Argument("confirm", "boolean", say.ARGUMENT_CONFIRM), _PREVIEW),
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
