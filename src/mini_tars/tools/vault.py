"""The nine vault tools and their arguments. Listing them reads no note and loads no NumPy."""

import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from keyword import iskeyword
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.errors import DomainError
from mini_tars.messages import Message
from mini_tars.tools.facts import SEARCH_KEYWORDS
from mini_tars.tools.tool import Argument, Effect, Tool

if TYPE_CHECKING:
    from mini_tars.vault.vault import Vault

# What a search of facts asks of the vault.
_MOST_PASSAGES = 3
_PASSAGE_SECONDS = 0.8  # so that the whole call takes under a second

_FILTERS = (
    Argument(
        "tipo",
        "string",
        Message("Only notes with this `tipo` or `type`."),
        "TIPO",
        other_name="type",
    ),
    Argument("folder", "string", Message("Only under this folder."), "FOLDER"),
    Argument("tags", "array", Message("Only notes with all these tags."), "A,B"),
    Argument("status", "string", Message("Only notes with this `status`."), "STATUS"),
)
_PATH = Argument("path", "string", Message("From the vault's root, ending in .md."), required=True)
_NAME = _PATH._replace(
    help=Message("A path, name or alias; or a day: today, yesterday, tomorrow, YYYY-MM-DD.")
)
_OFFSET = Argument("offset", "integer", Message("Where to continue. Default: 0."))
_HEADING = Argument("heading", "string", Message("Only this section."))
_PREVIEW = Argument("preview", "boolean", Message("Show the diff and write nothing."))
_NEW_DOMAIN = Argument(
    "confirm_novo_dominio",
    "boolean",
    Message("Create the domain if it is new."),
    other_name="confirm_new_domain",
)
SEARCH = (
    Argument("query", "string", Message("A question or a few words."), required=True),
    SEARCH_KEYWORDS,
    Argument("limit", "integer", Message("1 to 50. Default: 6."), "N"),
    *_FILTERS,
    Argument("include_raw", "boolean", Message("Also search unvetted captures.")),
)


class _Entry(NamedTuple):
    """A tool as it is declared, before there is a vault to run it."""

    name: str
    description: Message
    # Picks the method at the call, so that listing the tools loads no vault.
    method: Callable[["Vault"], Callable[..., str]]
    effect: Effect
    arguments: Sequence[Argument]


_ENTRIES = (
    _Entry(
        "vault_search",
        Message(
            "Search the user's notes; always give `keywords`. Use it before answering about past "
            "decisions, patterns or projects, and cite `path:line`."
        ),
        lambda vault: vault.search,
        "reads",
        SEARCH,
    ),
    _Entry(
        "vault_get_note",
        Message("Read a note: frontmatter, links and exact body, 20,000 characters at a time."),
        lambda vault: vault.get_note,
        "reads",
        (_NAME, _HEADING, _OFFSET),
    ),
    _Entry(
        "vault_list",
        Message(
            "List notes or their tasks: by property, recently changed, or holding a text. In a "
            "new vault, try `overview`."
        ),
        lambda vault: vault.list_notes,
        "reads",
        (
            *_FILTERS,
            Argument(
                "where",
                "object",
                Message(
                    "Property values; a list means any. < <= > >= compare days or numbers: "
                    '{{"due": "<today"}}.'
                ),
            ),
            Argument("contains", "string", Message("Literal text; its lines are cited.")),
            Argument("tasks", "string", Message("Cite task lines: open, done or all.")),
            Argument(
                "due",
                "string",
                Message(
                    "Only tasks due by this day: YYYY-MM-DD, today; yesterday for the overdue."
                ),
            ),
            Argument("since", "string", Message("Modified from this day: YYYY-MM-DD.")),
            Argument("sort", "string", Message("path (default), or modified: newest first.")),
            Argument("overview", "boolean", Message("Count folders, tags and properties.")),
            Argument("limit", "integer", Message("1 to 1000. Default: 200.")),
            _OFFSET,
        ),
    ),
    _Entry(
        "vault_backlinks",
        Message("List the notes that link to a note."),
        lambda vault: vault.backlinks,
        "reads",
        (_NAME,),
    ),
    _Entry(
        "vault_write_note",
        Message(
            "Create a note, or replace all of it. For a lesson use vault_learn; for a small "
            "change, vault_edit_note."
        ),
        lambda vault: vault.write_note,
        "destroys",
        (
            _PATH,
            Argument("content", "string", Message("The note's Markdown."), may_be_blank=True),
            Argument(
                "template",
                "string",
                Message("A template's name, for a new note. Any `content` goes below."),
            ),
            Argument(
                "frontmatter", "object", Message("Properties, such as tipo, tags and status.")
            ),
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_edit_note",
        Message(
            "Change part of a note: replace `old_text` or a section, `append` (to a day, it "
            "starts the daily note), or set `properties`."
        ),
        lambda vault: vault.edit_note,
        "destroys",
        (
            _NAME,
            Argument(
                "old_text", "string", Message("Text that occurs exactly once."), may_be_blank=True
            ),
            Argument(
                "new_text",
                "string",
                Message("Replaces `old_text`, or without it all under `heading`; may be empty."),
                may_be_blank=True,
            ),
            Argument("append", "string", Message("Text to add at the end.")),
            _HEADING,
            Argument("properties", "object", Message("Properties to set; null removes one.")),
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_learn",
        Message(
            "Record something reusable that was learned: a decision, a pattern, a gotcha. Do not "
            "ask where: it appends to the right note or creates one, and updates the maps and the "
            "daily note. Show the user the diff."
        ),
        lambda vault: vault.learn,
        "adds",
        (
            Argument(
                "titulo", "string", Message("A short title."), required=True, other_name="title"
            ),
            Argument("insight", "string", Message("What was learned, in Markdown."), required=True),
            Argument(
                "contexto",
                "string",
                Message("Where it came up, in one line."),
                required=True,
                other_name="context",
            ),
            Argument(
                "dominio",
                "string",
                Message("The domain, or folder, that it belongs to."),
                required=True,
                other_name="domain",
            ),
            Argument(
                "projeto", "string", Message("The project where it came up."), other_name="project"
            ),
            Argument("tags", "array", Message("Such as gotcha, pattern or adr.")),
            Argument("links", "array", Message("Names of related notes.")),
            Argument("force_new", "boolean", Message("Never append to an existing note.")),
            _NEW_DOMAIN,
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_move",
        Message(
            "Rename, move, archive or unarchive a note, and mend every link to it. Show the user "
            "the diff."
        ),
        lambda vault: vault.move,
        "destroys",
        (
            Argument("from", "string", Message("The note's path."), required=True),
            Argument("to", "string", Message("Its whole new path, ending in .md."), required=True),
            _NEW_DOMAIN,
            _PREVIEW,
        ),
    ),
    _Entry(
        "vault_delete",
        Message("Delete a note; the answer says how to undo it. Show the user the diff."),
        lambda vault: vault.delete,
        "destroys",
        (
            _PATH,
            Argument(
                "confirm", "boolean", Message("Only after the user has agreed to a refused delete.")
            ),
            _PREVIEW,
        ),
    ),
)


class VaultTools:
    """The tools of one vault, which is loaded when it is first needed."""

    def __init__(
        self, root: Path, clock: Callable[[], datetime], *, read_only: bool, auto_push: bool
    ) -> None:
        # Imported here, since the shell reads this module for its flags.
        from concurrent.futures import ThreadPoolExecutor

        self.read_only = read_only
        self._root = root
        self._clock = clock
        self._auto_push = auto_push
        self._vault: Vault | None = None
        self._loading = threading.Lock()
        self._background = ThreadPoolExecutor(max_workers=1)

    def all(self) -> list[Tool]:
        """Return the tools on offer: for a read-only vault, only those that read."""
        entries = [entry for entry in _ENTRIES if entry.effect == "reads" or not self.read_only]
        return [self._tool(entry) for entry in entries]

    def warm_up(self) -> None:
        """Load the vault now, so that the first call need not."""
        self._loaded_vault()

    def strong_passages(self, query: str, keywords: object) -> list[tuple[str, int]]:
        """Find passages for a search of facts.

        That search must neither wait for a vault that is loading, nor fail with it.
        """
        search = self._background.submit(
            lambda: self._loaded_vault().strong_passages(query, keywords, _MOST_PASSAGES)
        )
        try:
            return search.result(timeout=_PASSAGE_SECONDS)
        except (TimeoutError, DomainError):
            search.cancel()
            return []

    def _tool(self, entry: _Entry) -> Tool:
        def run(**arguments: object) -> str:
            method = entry.method(self._loaded_vault())
            parameters = {_parameter_for(name): value for name, value in arguments.items()}
            return method(**parameters)

        return Tool(entry.name, entry.description, run, entry.effect, entry.arguments)

    def _loaded_vault(self) -> "Vault":
        with self._loading:
            if self._vault is None:
                from mini_tars.vault.vault import Vault

                vault = Vault(self._root, clock=self._clock, auto_push=self._auto_push)
                vault.load()
                self._vault = vault
            return self._vault


def _parameter_for(argument: str) -> str:
    """Return an argument's name as a Python parameter: `from` is `from_`."""
    return f"{argument}_" if iskeyword(argument) else argument
