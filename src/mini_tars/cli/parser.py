"""The command line's parser: every command and flag, and the help."""

import sys
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn

from mini_tars import __version__
from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.common.text import escape
from mini_tars.messages import Message
from mini_tars.messages import cli as say
from mini_tars.tools import facts, learning, vault
from mini_tars.tools.tool import Argument

_GROUPS = (
    (say.GROUP_START, ("demo", "setup", "learn", "config", "doctor")),
    (say.GROUP_USE, ("remember", "search", "list", "show", "brief", "share", "projects", "vault")),
    (say.GROUP_TIDY, ("activity", "review", "edit", "retire", "revive", "forget")),
    (say.GROUP_DATA, ("import", "export", "backup", "restore")),
    (say.GROUP_CLIENTS, ("serve",)),
)


class Positional(NamedTuple):
    """A positional argument."""

    name: str
    help: Message
    nargs: str | None = None
    choices: Collection[str] | None = None


_DB = Argument("db", "string", say.OPTION_DB, "FILE")
_JSON = Argument("json", "boolean", say.OPTION_JSON)
_PROJECT = Argument("project", "string", say.OPTION_PROJECT, "NAME")
_VAULT = Argument("vault", "string", say.OPTION_VAULT, "FOLDER")
_SHARED = (_DB, _JSON, _PROJECT, _VAULT)  # a command and its action may both take these
_QUERY = Positional("query", say.OPTION_QUERY, "+")
_ID = Positional("id", say.OPTION_ID)


class _Parser(ArgumentParser):
    """A parser whose help and errors are in the user's language, and that suggests the word nearest to a slip."""

    def __init__(self, **options: Any) -> None:
        # No abbreviations: a flag added later must not break a script that shortened another.
        super().__init__(add_help=False, allow_abbrev=False, **options)
        self.choices: Collection[str] = ()  # for its first word
        self.positionals = self.add_argument_group(say.USAGE_POSITIONALS())
        self.flags = self.add_argument_group(say.USAGE_OPTIONS())

    def add_actions(self, **options: Any) -> Any:
        actions = self.add_subparsers(**options)
        self.choices = actions.choices
        return actions

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        is_unknown = self.choices and args and args[0] not in self.choices and not args[0].startswith("-")
        near = get_close_matches(args[0].lower(), list(self.choices), n=1, cutoff=0.7) if is_unknown else []
        if near:
            self.error(say.NEAR_CHOICE(typed=repr(args[0]), near=repr(near[0])))
        return super().parse_known_args(args, namespace)

    def format_help(self) -> str:
        return _translated(super().format_help(), [say.USAGE])

    def error(self, message: str) -> NoReturn:
        problem = _translated(escape(message), say.ARGPARSE.values())  # it quotes what was typed
        self.exit(2, f"{_translated(self.format_usage(), [say.USAGE])}{self.prog}: {say.USAGE_ERROR()}{problem}\n")


def _translated(text: str, phrases: Iterable[Message]) -> str:
    """Put argparse's own phrases in the user's language. It follows the locale alone, and ships no translations."""
    for phrase in phrases:
        text = text.replace(phrase.en, phrase(), 1)
    return text


class _OneVault(Action):
    """Takes the last `--vault`, and warns if there were others."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None) -> None:
        if getattr(namespace, self.dest, None) not in (None, value):
            print(say.SEVERAL_VAULTS(used=value), file=sys.stderr, flush=True)
        setattr(namespace, self.dest, value)


class _Joined(Action):
    """Joins the lists of a flag that is given several times."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None) -> None:
        setattr(namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest), value])))


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="mini-tars", usage="%(prog)s COMMAND ...", formatter_class=RawDescriptionHelpFormatter)
    # argparse cannot group commands, so its own listing is hidden and the description holds ours.
    parser.add_argument("-h", "--help", action="help", help=SUPPRESS)
    parser.add_argument("--version", action="version", version=f"mini-tars {__version__}", help=SUPPRESS)
    parser.set_defaults(db=None, json=False, project=None, vault=None)
    commands = parser.add_actions(prog=parser.prog, required=True, metavar="COMMAND", help=SUPPRESS)
    _add_fact_commands(commands)
    _add_data_commands(commands)
    _add_assistant_commands(commands)
    parser.description = _overview(commands.choices)
    return parser


def _overview(commands: Mapping[str, ArgumentParser]) -> str:
    lines = [say.HELP()]
    for title, names in _GROUPS:
        lines += ["", title(), *(f"  {name:<10}{commands[name].description}" for name in names)]
    return "\n".join([*lines, "", say.HELP_MORE()])


def _add_fact_commands(commands: Any) -> None:
    text = Positional("text", say.OPTION_TEXT, "+")
    _command(commands, "remember", "facts:remember", say.HELP_REMEMBER, text, *_flags_of(facts.REMEMBER), _JSON)
    _command(commands, "search", "facts:search", say.HELP_SEARCH, _QUERY, *_flags_of(facts.SEARCH), _JSON)
    any_limit = Argument("limit", "integer", say.OPTION_LIST_LIMIT, "N")
    audit = (
        Argument("saved_since", "string", say.OPTION_SAVED_SINCE, "DATE"),
        Argument("source", "string", say.OPTION_SOURCE, "NAME"),
    )
    _command(commands, "list", "facts:list_", say.HELP_LIST, any_limit, _PROJECT, *facts.FILTERS, *audit, _JSON)
    _command(commands, "show", "facts:show", say.HELP_SHOW, _ID, _JSON)
    new_text = Argument("text", "string", say.OPTION_TEXT, "TEXT")
    editable = [each for each in _flags_of(facts.REMEMBER) if each.name != "supersedes"]
    _command(commands, "edit", "facts:edit", say.HELP_EDIT, _ID, new_text, *editable, _JSON)
    ids = Positional("id", say.OPTION_IDS, "+")
    _command(commands, "retire", "facts:retire", say.HELP_RETIRE, ids, _JSON)
    _command(commands, "revive", "facts:revive", say.HELP_REVIVE, ids, _JSON)
    _command(commands, "forget", "facts:forget", say.HELP_FORGET, ids, *_flags_of(facts.FORGET), _JSON)
    sharing = Argument("remove", "boolean", say.OPTION_SHARE_REMOVE), Argument("dry_run", "boolean", say.OPTION_DRY_RUN)
    _command(commands, "share", "share:share", say.HELP_SHARE, ids, *sharing, _JSON)
    review = _command(commands, "review", "review:review", say.HELP_REVIEW, _PROJECT, _JSON)
    review.flags.add_argument("--dismiss", nargs="+", metavar="ID", help=say.OPTION_DISMISS())
    since = Argument("since", "string", say.OPTION_SINCE_OR_DAYS, "DATE")
    _command(commands, "activity", "activity:activity", say.HELP_ACTIVITY, since, _PROJECT, _JSON)

    projects = _command(commands, "projects", "projects:list_", say.HELP_PROJECTS, _JSON)
    names = Positional("old", say.OPTION_OLD), Positional("new", say.OPTION_NEW)
    _command(
        _actions_of(projects, "ACTION", required=False), "rename", "projects:rename", say.HELP_RENAME, *names, _JSON
    )

    notes = _command(commands, "vault", "", say.HELP_VAULT, _VAULT)
    actions = _actions_of(notes, "ACTION")
    _command(actions, "search", "vault:search", say.HELP_VAULT_SEARCH, _QUERY, *_flags_of(vault.SEARCH), _VAULT)


def _add_data_commands(commands: Any) -> None:
    _command(commands, "backup", "backups:backup", say.HELP_BACKUP, Argument("list", "boolean", say.OPTION_LIST), _JSON)
    restoring = (
        Positional("file", say.OPTION_RESTORE_FILE, "?"),
        Argument("skip", "boolean", say.OPTION_SKIP),
        Argument("dry_run", "boolean", say.OPTION_DRY_RUN),
        _JSON,
    )
    _command(commands, "restore", "backups:restore", say.HELP_RESTORE, *restoring)
    exporting = (
        Positional("file", say.OPTION_EXPORT_FILE),
        _PROJECT._replace(help=say.OPTION_EXPORT_PROJECT),
        Argument("format", "string", say.OPTION_FORMAT, "FORMAT"),
        Argument("salvage", "boolean", say.OPTION_SALVAGE),
        Argument("force", "boolean", say.OPTION_FORCE),
    )
    _command(commands, "export", "export:export", say.HELP_EXPORT, *exporting)
    importing = (
        Positional("file", say.OPTION_IMPORT_FILE, "?"),
        Argument("rules", "boolean", say.OPTION_RULES),
        Argument("stop", "boolean", say.OPTION_STOP),
        Argument("merge", "boolean", say.OPTION_MERGE),
        Argument("force", "boolean", say.OPTION_IMPORT_FORCE),
        _PROJECT._replace(help=say.OPTION_IMPORT_PROJECT),
        Argument("dry_run", "boolean", say.OPTION_DRY_RUN),
    )
    command = _command(commands, "import", "imports:import_", say.HELP_IMPORT, *importing)
    command.set_defaults(usage_error=command.error)


def _add_assistant_commands(commands: Any) -> None:
    http = (
        Argument("http", "boolean", say.OPTION_HTTP),
        Argument("host", "string", say.OPTION_HOST, "HOST"),
        Argument("port", "integer", say.OPTION_PORT, "PORT"),
    )
    _command(commands, "serve", "serve:serve", say.HELP_SERVE, *http, _PROJECT, _VAULT)
    reader = (
        Argument("client", "string", say.OPTION_BRIEF_CLIENT, "NAME"),
        Argument("prompt", "string", say.OPTION_BRIEF_PROMPT, "TEXT"),
    )
    _command(commands, "brief", "brief:brief", say.HELP_BRIEF, *reader, _PROJECT)
    command = _command(commands, "learn", "learn:learn", say.HELP_LEARN, *learning.ARGUMENTS, _JSON)
    command.epilog = say.HELP_LEARN_PRIVACY()
    client = Positional("client", say.OPTION_CLIENT, "?", list(CLIENTS))
    edits = Argument("write", "boolean", say.OPTION_WRITE), Argument("remove", "boolean", say.OPTION_REMOVE)
    ask = Argument("ask", "boolean", say.OPTION_ASK)
    _command(commands, "setup", "setup:setup", say.SETUP_HELP, client, *edits, ask, _PROJECT, _VAULT)
    _command(commands, "doctor", "doctor:doctor", say.HELP_DOCTOR, _PROJECT, _VAULT)
    setting = Positional("key", say.CONFIG_OPTION_KEY, "?"), Positional("value", say.CONFIG_OPTION_VALUE, "?")
    unset = Argument("unset", "boolean", say.CONFIG_OPTION_UNSET)
    _command(commands, "config", "config:config", say.HELP_CONFIG, *setting, unset, _JSON)
    _command(commands, "demo", "demo:demo", say.HELP_DEMO, db=_DB._replace(help=say.OPTION_DEMO_DB))


def _actions_of(command: _Parser, metavar: str, *, required: bool = True) -> Any:
    return command.add_actions(title=say.USAGE_ACTIONS(), metavar=metavar, required=required)


def _flags_of(arguments: Iterable[Argument]) -> list[Argument]:
    """Return a tool's optional arguments as flags. At the shell, the project may also be `auto`."""
    return [_PROJECT if each.name == "project" else each for each in arguments if not each.required]


def _command(
    commands: Any, name: str, run: str, summary: Message, *usage: Positional | Argument, db: Argument = _DB
) -> _Parser:
    """Add a command, with its positional arguments and flags. `run` is its `module:function`."""
    parser: _Parser = commands.add_parser(name, help=summary(), description=summary())
    parser.flags.add_argument("-h", "--help", action="help", help=say.USAGE_HELP())
    parser.set_defaults(run=run)
    for item in (*usage, db):
        options: dict[str, Any] = {"help": item.help()}
        if isinstance(item, Positional):
            options |= {"choices": item.choices} if item.choices else {"metavar": item.name.upper()}
            parser.positionals.add_argument(item.name, nargs=item.nargs, **options)
            parser.choices = item.choices or parser.choices
            continue
        options |= {"action": "store_true"} if item.type == "boolean" else {"metavar": item.metavar}
        if action := {"vault": _OneVault, "avoid": _Joined, "avoid_editing": _Joined}.get(item.name):
            options["action"] = action
        if any(item.name == each.name for each in _SHARED):  # or an action's default would undo the command's flag
            options["default"] = SUPPRESS
        parser.flags.add_argument("--" + item.name.replace("_", "-"), **options)
    return parser
