"""The command line's parser: every command and flag, and the help."""

import sys
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn

from mini_tars import __version__
from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.common.text import escape
from mini_tars.messages import Message, phrases, say
from mini_tars.tools import facts, learning, vault
from mini_tars.tools.tool import Argument

_USAGE = Message("usage: ")
_ARGPARSE = {
    "the following arguments are required:": Message("the following arguments are required:"),
    "unrecognized arguments:": Message("unrecognized arguments:"),
    "expected one argument": Message("expected one argument"),
    "ignored explicit argument": Message("ignored explicit argument"),
    "invalid choice:": Message("invalid choice:"),
    "(choose from": Message("(choose from"),
    "argument ": Message("argument "),
}
_USAGE_ERROR = Message("error: ")
_OPTION_TEXT = Message("one statement, or - for standard input")
_OPTION_DRY_RUN = Message("show what would happen, and change nothing")

_GROUPS = (
    (Message("Get started:"), ("demo", "setup", "learn", "config", "doctor")),
    (
        Message("Save and find:"),
        ("remember", "search", "list", "show", "brief", "share", "projects", "vault"),
    ),
    (Message("Keep it true:"), ("activity", "review", "edit", "retire", "revive", "forget")),
    (Message("Move and protect your data:"), ("import", "export", "backup", "restore")),
    (Message("Run by your assistant:"), ("serve",)),
)


class Positional(NamedTuple):
    """A positional argument."""

    name: str
    help: Message
    nargs: str | None = None
    choices: Collection[str] | None = None


_DB = Argument(
    "db", "string", Message("the database (MINI_TARS_DB; default: in your data folder)"), "FILE"
)
_JSON = Argument("json", "boolean", Message("print the exact reply as JSON"))
_PROJECT = Argument(
    "project",
    "string",
    Message("the project, or * for all; by default, this repository's (MINI_TARS_PROJECT)"),
    "NAME",
)
_VAULT = Argument("vault", "string", Message("an Obsidian vault's folder (VAULT_PATH)"), "FOLDER")
_SHARED = (_DB, _JSON, _PROJECT, _VAULT)  # a command and its action may both take these
_QUERY = Positional("query", Message("a question or key words"), "+")
_ID = Positional("id", Message("the fact's id"))


class _Parser(ArgumentParser):
    """A parser whose help and errors are in the user's language, and that suggests the word nearest
    to a slip.
    """

    def __init__(self, **options: Any) -> None:
        # No abbreviations: a flag added later must not break a script that shortened another.
        super().__init__(add_help=False, allow_abbrev=False, **options)
        self.choices: Collection[str] = ()  # for its first word
        self.positionals = self.add_argument_group(say("positional arguments"))
        self.flags = self.add_argument_group(say("options"))

    def add_actions(self, **options: Any) -> Any:
        actions = self.add_subparsers(**options)
        self.choices = actions.choices
        return actions

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        is_unknown = (
            self.choices and args and args[0] not in self.choices and not args[0].startswith("-")
        )
        near = (
            get_close_matches(args[0].lower(), list(self.choices), n=1, cutoff=0.7)
            if is_unknown
            else []
        )
        if near:
            self.error(
                say(
                    "invalid choice: {typed}. Did you mean {near}?",
                    typed=repr(args[0]),
                    near=repr(near[0]),
                )
            )
        return super().parse_known_args(args, namespace)

    def format_help(self) -> str:
        return _translated(super().format_help(), [_USAGE])

    def error(self, message: str) -> NoReturn:
        problem = _translated(escape(message), _ARGPARSE.values())  # it quotes what was typed
        self.exit(
            2,
            f"{_translated(self.format_usage(), [_USAGE])}{self.prog}: {_USAGE_ERROR()}{problem}\n",
        )


def _translated(text: str, phrases: Iterable[Message]) -> str:
    """Put argparse's own phrases in the user's language.

    It follows the locale alone, and ships no translations.
    """
    for phrase in phrases:
        text = text.replace(phrase.english, phrase(), 1)
    return text


class _OneVault(Action):
    """Takes the last `--vault`, and warns if there were others."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        if getattr(namespace, self.dest, None) not in (None, value):
            print(
                say(
                    "Warning: --vault was given twice, and only {used} is used. Set up a server "
                    "for each vault.",
                    used=value,
                ),
                file=sys.stderr,
                flush=True,
            )
        setattr(namespace, self.dest, value)


class _Joined(Action):
    """Joins the lists of a flag that is given several times."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        setattr(
            namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest), value]))
        )


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="mini-tars", usage="%(prog)s COMMAND ...", formatter_class=RawDescriptionHelpFormatter
    )
    # argparse cannot group commands, so its own listing is hidden and the description holds ours.
    parser.add_argument("-h", "--help", action="help", help=SUPPRESS)
    parser.add_argument(
        "--version", action="version", version=f"mini-tars {__version__}", help=SUPPRESS
    )
    parser.set_defaults(db=None, json=False, project=None, vault=None)
    commands = parser.add_actions(prog=parser.prog, required=True, metavar="COMMAND", help=SUPPRESS)
    _add_fact_commands(commands)
    _add_data_commands(commands)
    _add_assistant_commands(commands)
    parser.description = _overview(commands.choices)
    return parser


def _overview(commands: Mapping[str, ArgumentParser]) -> str:
    lines = [say("A local memory for coding assistants. Start with: mini-tars demo")]
    for title, names in _GROUPS:
        lines += ["", title(), *(f"  {name:<10}{commands[name].description}" for name in names)]
    return "\n".join(
        [
            *lines,
            "",
            say("A command's flags: mini-tars COMMAND --help. The version: mini-tars --version"),
        ]
    )


def _add_fact_commands(commands: Any) -> None:
    text = Positional("text", _OPTION_TEXT, "+")
    _command(
        commands,
        "remember",
        "facts:remember",
        Message("store a fact"),
        text,
        *_flags_of(facts.REMEMBER),
        _JSON,
    )
    _command(
        commands,
        "search",
        "facts:search",
        Message("find facts"),
        _QUERY,
        *_flags_of(facts.SEARCH),
        _JSON,
    )
    any_limit = Argument("limit", "integer", Message("how many (default: 10)"), "N")
    audit = (
        Argument(
            "saved_since",
            "string",
            Message("only what was saved from this date, or in the last days: 7d"),
            "DATE",
        ),
        Argument("source", "string", Message("only what this client, or cli, saved"), "NAME"),
    )
    _command(
        commands,
        "list",
        "facts:list_",
        Message("show current facts by day, newest first"),
        any_limit,
        _PROJECT,
        *facts.FILTERS,
        *audit,
        _JSON,
    )
    _command(
        commands,
        "show",
        "facts:show",
        Message("show a fact, its details and its history"),
        _ID,
        _JSON,
    )
    new_text = Argument("text", "string", _OPTION_TEXT, "TEXT")
    editable = [each for each in _flags_of(facts.REMEMBER) if each.name != "supersedes"]
    _command(
        commands,
        "edit",
        "facts:edit",
        Message("change a fact in place; the value none clears a field"),
        _ID,
        new_text,
        *editable,
        _JSON,
    )
    ids = Positional("id", Message("the facts' ids; all or nothing"), "+")
    _command(
        commands,
        "retire",
        "facts:retire",
        Message("end facts now, and keep them as history"),
        ids,
        _JSON,
    )
    _command(
        commands,
        "revive",
        "facts:revive",
        Message("undo a retirement, an expiry or a correction"),
        ids,
        _JSON,
    )
    _command(
        commands,
        "forget",
        "facts:forget",
        Message("erase facts for good"),
        ids,
        *_flags_of(facts.FORGET),
        _JSON,
    )
    sharing = (
        Argument("remove", "boolean", Message("delete the facts' files instead")),
        Argument("dry_run", "boolean", _OPTION_DRY_RUN),
    )
    _command(
        commands,
        "share",
        "share:share",
        Message("give facts to the team, as files in this repository"),
        ids,
        *sharing,
        _JSON,
    )
    review = _command(
        commands,
        "review",
        "review:review",
        Message("list the facts that need a look, and how to settle each"),
        _PROJECT,
        _JSON,
    )
    review.flags.add_argument(
        "--dismiss",
        nargs="+",
        metavar="ID",
        help=say("settle the items about these facts, which are fine as they are"),
    )
    since = Argument(
        "since", "string", Message("from this date on, or in the last days, as in 7d"), "DATE"
    )
    _command(
        commands,
        "activity",
        "activity:activity",
        Message("show what the memory did in this project, by conversation"),
        since,
        _PROJECT,
        _JSON,
    )

    projects = _command(
        commands, "projects", "projects:list_", Message("list projects and their counts"), _JSON
    )
    names = (
        Positional("old", Message("the project's name now")),
        Positional("new", Message("its new name")),
    )
    _command(
        _actions_of(projects, "ACTION", required=False),
        "rename",
        "projects:rename",
        Message("rename a project, or join it to another"),
        *names,
        _JSON,
    )

    notes = _command(commands, "vault", "", Message("search an Obsidian vault"), _VAULT)
    actions = _actions_of(notes, "ACTION")
    _command(
        actions,
        "search",
        "vault:search",
        Message("find passages in the vault's notes"),
        _QUERY,
        *_flags_of(vault.SEARCH),
        _VAULT,
    )


def _add_data_commands(commands: Any) -> None:
    _command(
        commands,
        "backup",
        "backups:backup",
        Message("take a backup now, or list them"),
        Argument("list", "boolean", Message("list the backups, and take none")),
        _JSON,
    )
    restoring = (
        Positional(
            "file",
            Message("the backup to go back to; without it, nothing that was saved is undone"),
            "?",
        ),
        Argument(
            "skip",
            "boolean",
            Message("restore nothing, and accept the loss of the facts that only backups hold"),
        ),
        Argument("dry_run", "boolean", _OPTION_DRY_RUN),
        _JSON,
    )
    _command(
        commands,
        "restore",
        "backups:restore",
        Message("mend a damaged or lost database, or go back to a backup"),
        *restoring,
    )
    exporting = (
        Positional("file", Message("the file, or - for standard output")),
        _PROJECT._replace(
            help=Message("only this project; auto for this repository, or * for facts with none")
        ),
        Argument("format", "string", Message("json, the only one"), "FORMAT"),
        Argument("salvage", "boolean", Message("write every readable fact of a damaged database")),
        Argument(
            "force",
            "boolean",
            Message(
                "replace a file that is no export, or an export that holds facts which this one "
                "lacks"
            ),
        ),
    )
    _command(
        commands,
        "export",
        "export:export",
        Message("write the facts to a JSON or Markdown file"),
        *exporting,
    )
    importing = (
        Positional("file", Message("a file, a folder, or - for standard input"), "?"),
        Argument(
            "rules",
            "boolean",
            Message("find every rule file in the repository, or in the folder given"),
        ),
        Argument("stop", "boolean", Message("stop following this file, and keep its facts")),
        Argument("merge", "boolean", Message("add an export to a database in use")),
        Argument(
            "force",
            "boolean",
            Message(
                "also bring in what was forgotten here, and a file's rules that were retired here"
            ),
        ),
        _PROJECT._replace(help=Message("the project for rules or another program's memories")),
        Argument("dry_run", "boolean", _OPTION_DRY_RUN),
    )
    command = _command(
        commands,
        "import",
        "imports:import_",
        Message("bring in rule files, an export, or another program's memories"),
        *importing,
    )
    command.set_defaults(usage_error=command.error)


def _add_assistant_commands(commands: Any) -> None:
    http = (
        Argument("http", "boolean", Message("serve HTTP at /mcp")),
        Argument(
            "host",
            "string",
            Message("the interface for --http (MINI_TARS_HOST; default: 127.0.0.1)"),
            "HOST",
        ),
        Argument(
            "port",
            "integer",
            Message("the port for --http (MINI_TARS_PORT; default: 8765)"),
            "PORT",
        ),
    )
    _command(
        commands,
        "serve",
        "serve:serve",
        Message("run the MCP server, on stdio unless --http"),
        *http,
        _PROJECT,
        _VAULT,
    )
    reader = (
        Argument("client", "string", Message("show what this client would be told"), "NAME"),
        Argument(
            "prompt",
            "string",
            Message("also show what the conversation's first prompt would bring"),
            "TEXT",
        ),
    )
    _command(
        commands,
        "brief",
        "brief:brief",
        Message("show what an assistant is told when a session starts"),
        *reader,
        _PROJECT,
    )
    command = _command(
        commands, "learn", "learn:learn", phrases.HELP_LEARN, *learning.ARGUMENTS, _JSON
    )
    command.epilog = say(
        "Ask your assistant to run it. It stores nothing. The text goes to whichever assistant "
        "reads it, and so to whoever runs that model."
    )
    client = Positional(
        "client",
        Message("the program that will use the memory; by default, all that are found"),
        "?",
        list(CLIENTS),
    )
    edits = (
        Argument(
            "write",
            "boolean",
            Message("put it into the client's own files, keeping a copy of each"),
        ),
        Argument("remove", "boolean", Message("take it out of the client's files")),
    )
    ask = Argument(
        "ask",
        "boolean",
        Message("approve no tool beforehand, so that the assistant asks each time"),
    )
    _command(
        commands,
        "setup",
        "setup:setup",
        Message("list your assistants, and set them up or undo that"),
        client,
        *edits,
        ask,
        _PROJECT,
        _VAULT,
    )
    _command(
        commands,
        "doctor",
        "doctor:doctor",
        Message("check the settings, the database and the server"),
        _PROJECT,
        _VAULT,
    )
    setting = (
        Positional("key", Message("the setting; without it, all are shown"), "?"),
        Positional("value", Message("the value to store in the settings file"), "?"),
    )
    unset = Argument("unset", "boolean", Message("remove KEY from the settings file"))
    _command(
        commands,
        "config",
        "config:config",
        Message("show the settings, or change one"),
        *setting,
        unset,
        _JSON,
    )
    _command(
        commands,
        "demo",
        "demo:demo",
        Message("watch it work on a temporary database"),
        db=_DB._replace(help=Message("ignored: the demo never opens your database")),
    )


def _actions_of(command: _Parser, metavar: str, *, required: bool = True) -> Any:
    return command.add_actions(title=say("actions"), metavar=metavar, required=required)


def _flags_of(arguments: Iterable[Argument]) -> list[Argument]:
    """Return a tool's optional arguments as flags. At the shell, the project may also be `auto`."""
    return [_PROJECT if each.name == "project" else each for each in arguments if not each.required]


def _command(
    commands: Any,
    name: str,
    run: str,
    summary: Message,
    *usage: Positional | Argument,
    db: Argument = _DB,
) -> _Parser:
    """Add a command, with its positional arguments and flags. `run` is its `module:function`."""
    parser: _Parser = commands.add_parser(name, help=summary(), description=summary())
    parser.flags.add_argument(
        "-h", "--help", action="help", help=say("show this help message and exit")
    )
    parser.set_defaults(run=run)
    for item in (*usage, db):
        options: dict[str, Any] = {"help": item.help()}
        if isinstance(item, Positional):
            options |= {"choices": item.choices} if item.choices else {"metavar": item.name.upper()}
            parser.positionals.add_argument(item.name, nargs=item.nargs, **options)
            parser.choices = item.choices or parser.choices
            continue
        options |= {"action": "store_true"} if item.type == "boolean" else {"metavar": item.metavar}
        if action := {"vault": _OneVault, "avoid": _Joined, "avoid_editing": _Joined}.get(
            item.name
        ):
            options["action"] = action
        # or an action's default would undo the command's flag
        if any(item.name == each.name for each in _SHARED):
            options["default"] = SUPPRESS
        parser.flags.add_argument("--" + item.name.replace("_", "-"), **options)
    return parser
