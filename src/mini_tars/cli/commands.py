"""The declaration of every command: its name, its function, its arguments and its help.

`parser.py` makes a parser of them. A new command goes in `COMMANDS` and in one of `HELP_GROUPS`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.messages import Message, phrases
from mini_tars.tools import facts, learning, vault
from mini_tars.tools.tool import Argument


class Positional(NamedTuple):
    """An argument that is known by its place."""

    name: str
    help: Message
    nargs: str | None = None
    choices: Collection[str] | None = None


class ListFlag(NamedTuple):
    """A flag that takes one or more words. Any other flag is an `Argument`, as in a tool."""

    name: str
    help: Message
    metavar: str


class Command(NamedTuple):
    """A command, or an action of one: `rename` is an action of `projects`."""

    name: str
    run: str  # `module:function` in this package, or "" if it needs an action
    summary: Message
    arguments: Sequence[Positional | Argument | ListFlag]  # in the order of its help
    actions: Sequence["Command"] = ()
    epilog: Message | None = None


def _switch(name: str, help: Message) -> Argument:
    return Argument(name, "boolean", help)


def _option(name: str, metavar: str, help: Message) -> Argument:
    return Argument(name, "string", help, metavar)


def _flags_of(tool_arguments: Iterable[Argument], *, without: str = "") -> list[Argument]:
    """Return a tool's optional arguments as flags."""
    flags = []
    for argument in tool_arguments:
        if argument.required or argument.name == without:
            continue
        # At the shell the project has another default, and so another help.
        flags.append(_PROJECT if argument.name == "project" else argument)
    return flags


# Arguments that several commands take

_DB = _option("db", "FILE", Message("the database (MINI_TARS_DB; default: in your data folder)"))
_JSON = _switch("json", Message("print the exact reply as JSON"))
_PROJECT = _option(
    "project",
    "NAME",
    Message("the project, or * for all; by default, this repository's (MINI_TARS_PROJECT)"),
)
_VAULT = _option("vault", "FOLDER", Message("an Obsidian vault's folder (VAULT_PATH)"))
_DRY_RUN = _switch("dry_run", Message("show what would happen, and change nothing"))
_QUERY = Positional("query", Message("a question or key words"), nargs="+")
_ID = Positional("id", Message("the fact's id"))
_IDS = Positional("id", Message("the facts' ids; all or nothing"), nargs="+")
_TEXT_HELP = Message("one statement, or - for standard input")

# Facts

_REMEMBER = Command(
    "remember",
    run="writes:remember",
    summary=Message("store a fact"),
    arguments=[Positional("text", _TEXT_HELP, nargs="+"), *_flags_of(facts.REMEMBER), _JSON, _DB],
)

_SEARCH = Command(
    "search",
    run="reads:search",
    summary=Message("find facts"),
    arguments=[_QUERY, *_flags_of(facts.SEARCH), _JSON, _DB],
)

_LIST = Command(
    "list",
    run="reads:list_",
    summary=Message("show current facts by day, newest first"),
    arguments=[
        _option("limit", "N", Message("how many (default: 10)")),
        _PROJECT,
        *facts.FILTERS,
        _option(
            "saved_since",
            "DATE",
            Message("only what was saved from this date, or in the last days: 7d"),
        ),
        _option("source", "NAME", Message("only what this client, or cli, saved")),
        _JSON,
        _DB,
    ],
)

_SHOW = Command(
    "show",
    run="reads:show",
    summary=Message("show a fact, its details and its history"),
    arguments=[_ID, _JSON, _DB],
)

_EDIT = Command(
    "edit",
    run="writes:edit",
    summary=Message("change a fact in place; the value none clears a field"),
    arguments=[
        _ID,
        _option("text", "TEXT", _TEXT_HELP),
        *_flags_of(facts.REMEMBER, without="supersedes"),
        _JSON,
        _DB,
    ],
)

_RETIRE = Command(
    "retire",
    run="writes:retire",
    summary=Message("end facts now, and keep them as history"),
    arguments=[_IDS, _JSON, _DB],
)

_REVIVE = Command(
    "revive",
    run="writes:revive",
    summary=Message("undo a retirement, an expiry or a correction"),
    arguments=[_IDS, _JSON, _DB],
)

_FORGET = Command(
    "forget",
    run="writes:forget",
    summary=Message("erase facts for good"),
    arguments=[_IDS, *_flags_of(facts.FORGET), _JSON, _DB],
)

_SHARE = Command(
    "share",
    run="share:share",
    summary=Message("give facts to the team, as files in this repository"),
    arguments=[
        _IDS,
        _switch("remove", Message("delete the facts' files instead")),
        _DRY_RUN,
        _JSON,
        _DB,
    ],
)

_REVIEW = Command(
    "review",
    run="review:review",
    summary=Message("list the facts that need a look, and how to settle each"),
    arguments=[
        _PROJECT,
        _JSON,
        _DB,
        ListFlag(
            "dismiss",
            Message("settle the items about these facts, which are fine as they are"),
            metavar="ID",
        ),
    ],
)

_ACTIVITY = Command(
    "activity",
    run="activity:activity",
    summary=Message("show what the memory did in this project, by conversation"),
    arguments=[
        _option("since", "DATE", Message("from this date on, or in the last days, as in 7d")),
        _PROJECT,
        _JSON,
        _DB,
    ],
)

_PROJECTS_RENAME = Command(
    "rename",
    run="projects:rename",
    summary=Message("rename a project, or join it to another"),
    arguments=[
        Positional("old", Message("the project's name now")),
        Positional("new", Message("its new name")),
        _JSON,
        _DB,
    ],
)

_PROJECTS = Command(
    "projects",
    run="projects:list_",
    summary=Message("list projects and their counts"),
    arguments=[_JSON, _DB],
    actions=[_PROJECTS_RENAME],
)

# The vault

_VAULT_SEARCH = Command(
    "search",
    run="vault:search",
    summary=Message("find passages in the vault's notes"),
    arguments=[_QUERY, *_flags_of(vault.SEARCH), _VAULT, _DB],
)

_VAULT_COMMAND = Command(
    "vault",
    run="",
    summary=Message("search an Obsidian vault"),
    arguments=[_VAULT, _DB],
    actions=[_VAULT_SEARCH],
)

# Moving and protecting the data

_BACKUP = Command(
    "backup",
    run="backups:backup",
    summary=Message("take a backup now, or list them"),
    arguments=[_switch("list", Message("list the backups, and take none")), _JSON, _DB],
)

_RESTORE = Command(
    "restore",
    run="backups:restore",
    summary=Message("mend a damaged or lost database, or go back to a backup"),
    arguments=[
        Positional(
            "file",
            Message("the backup to go back to; without it, nothing that was saved is undone"),
            nargs="?",
        ),
        _switch(
            "skip",
            Message("restore nothing, and accept the loss of the facts that only backups hold"),
        ),
        _DRY_RUN,
        _JSON,
        _DB,
    ],
)

_EXPORT = Command(
    "export",
    run="export:export",
    summary=Message("write the facts to a JSON file"),
    arguments=[
        Positional("file", Message("the file, or - for standard output")),
        _PROJECT._replace(
            help=Message("only this project; auto for this repository, or * for facts with none")
        ),
        _option("format", "FORMAT", Message("json, the only one")),
        _switch("salvage", Message("write every readable fact of a damaged database")),
        _switch(
            "force",
            Message(
                "replace a file that is no export, or an export that holds facts which this one "
                "lacks"
            ),
        ),
        _DB,
    ],
)

_IMPORT = Command(
    "import",
    run="imports:import_",
    summary=Message("bring in rule files, an export, or another program's memories"),
    arguments=[
        Positional("file", Message("a file, a folder, or - for standard input"), nargs="?"),
        _switch("rules", Message("find every rule file in the repository, or in the folder given")),
        _switch("stop", Message("stop following this file, and keep its facts")),
        _switch("merge", Message("add an export to a database in use")),
        _switch(
            "force",
            Message(
                "also bring in what was forgotten here, and a file's rules that were retired here"
            ),
        ),
        _PROJECT._replace(help=Message("the project for rules or another program's memories")),
        _DRY_RUN,
        _DB,
    ],
)

# Assistants and settings

_SERVE = Command(
    "serve",
    run="serve:serve",
    summary=Message("run the MCP server, on stdio unless --http"),
    arguments=[
        _switch("http", Message("serve HTTP at /mcp")),
        _option(
            "host", "HOST", Message("the interface for --http (MINI_TARS_HOST; default: 127.0.0.1)")
        ),
        _option("port", "PORT", Message("the port for --http (MINI_TARS_PORT; default: 8765)")),
        _PROJECT,
        _VAULT,
        _DB,
    ],
)

_BRIEF = Command(
    "brief",
    run="brief:brief",
    summary=Message("show what an assistant is told when a session starts"),
    arguments=[
        _option("client", "NAME", Message("show what this client would be told")),
        _option(
            "prompt", "TEXT", Message("also show what the conversation's first prompt would bring")
        ),
        _PROJECT,
        _DB,
    ],
)

_LEARN = Command(
    "learn",
    run="learn:learn",
    summary=phrases.HELP_LEARN,
    arguments=[*learning.ARGUMENTS, _JSON, _DB],
    epilog=Message(
        "Ask your assistant to run it. It stores nothing. The text goes to whichever assistant "
        "reads it, and so to whoever runs that model."
    ),
)

_SETUP = Command(
    "setup",
    run="setup:setup",
    summary=Message("list your assistants, and set them up or undo that"),
    arguments=[
        Positional(
            "client",
            Message("the program that will use the memory; by default, all that are found"),
            nargs="?",
            choices=list(CLIENTS),
        ),
        _switch("write", Message("put it into the client's own files, keeping a copy of each")),
        _switch("remove", Message("take it out of the client's files")),
        _switch("ask", Message("approve no tool beforehand, so that the assistant asks each time")),
        _PROJECT,
        _VAULT,
        _DB,
    ],
)

_DOCTOR = Command(
    "doctor",
    run="doctor:doctor",
    summary=Message("check the settings, the database and the server"),
    arguments=[_PROJECT, _VAULT, _DB],
)

_CONFIG = Command(
    "config",
    run="config:config",
    summary=Message("show the settings, or change one"),
    arguments=[
        Positional("key", Message("the setting; without it, all are shown"), nargs="?"),
        Positional("value", Message("the value to store in the settings file"), nargs="?"),
        _switch("unset", Message("remove KEY from the settings file")),
        _JSON,
        _DB,
    ],
)

_DEMO = Command(
    "demo",
    run="demo:demo",
    summary=Message("watch it work on a temporary database"),
    arguments=[_DB._replace(help=Message("ignored: the demo never opens your database"))],
)

# In the order in which the error for an unknown command lists them.
COMMANDS = (
    _REMEMBER,
    _SEARCH,
    _LIST,
    _SHOW,
    _EDIT,
    _RETIRE,
    _REVIVE,
    _FORGET,
    _SHARE,
    _REVIEW,
    _ACTIVITY,
    _PROJECTS,
    _VAULT_COMMAND,
    _BACKUP,
    _RESTORE,
    _EXPORT,
    _IMPORT,
    _SERVE,
    _BRIEF,
    _LEARN,
    _SETUP,
    _DOCTOR,
    _CONFIG,
    _DEMO,
)

HELP_GROUPS = (
    (Message("Get started:"), [_DEMO, _SETUP, _LEARN, _CONFIG, _DOCTOR]),
    (
        Message("Save and find:"),
        [_REMEMBER, _SEARCH, _LIST, _SHOW, _BRIEF, _SHARE, _PROJECTS, _VAULT_COMMAND],
    ),
    (Message("Keep it true:"), [_ACTIVITY, _REVIEW, _EDIT, _RETIRE, _REVIVE, _FORGET]),
    (Message("Move and protect your data:"), [_IMPORT, _EXPORT, _BACKUP, _RESTORE]),
    (Message("Run by your assistant:"), [_SERVE]),
)
