"""Every command and flag."""

from argparse import SUPPRESS, ArgumentParser
from typing import Any

from mini_tars import __version__
from mini_tars.messages import CATALOGUE, say

CLIENTS = ("claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini")

_VAULT = "--vault FOLDER"
_LABELS = ("--kind KIND", "--tags A,B")
_FILTERS = (*_LABELS, "--min-importance N", "--since DATE", "--until DATE")
_SCOPE = ("--limit N", "--project NAME", *_FILTERS, "--json")
_DETAILS = ("--date DATE", "--project NAME", "--supersedes ID", *_LABELS, "--importance N")


def build_parser() -> ArgumentParser:
    # No abbreviations: a flag added later must not break a script that shortened another.
    parser = ArgumentParser(prog="mini-tars", description=say("help"), allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"mini-tars {__version__}")
    parser.set_defaults(db=None, json=False, project=None, vault=None)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    _command(commands, "serve", "serve:serve", "--http", "--host HOST", "--port PORT", "--project NAME", _VAULT)
    _command(commands, "remember", "facts:remember", "TEXT...", *_DETAILS, "--json")
    _command(commands, "search", "facts:search", "QUERY...", "--include-superseded", "--as-of DATE", *_SCOPE)
    _command(commands, "list", "facts:list_", *_SCOPE)
    _command(commands, "show", "facts:show", "ID", "--json")
    _command(commands, "forget", "facts:forget", "ID", "--json")
    projects = _command(commands, "projects", "facts:list_projects", "--json").add_subparsers(metavar="ACTION")
    _command(projects, "rename", "facts:rename", "OLD", "NEW", "--json")
    _command(commands, "export", "transfer:export", "FILE")
    _command(commands, "import", "transfer:import_", "FILE", "--merge", "--project NAME", "--dry-run")
    _command(commands, "brief", "hooks:brief", "--project NAME")
    hooks = _command(commands, "hook", "", "--project NAME").add_subparsers(required=True, metavar="EVENT")
    _command(hooks, "session-start", "hooks:session_start", "--project NAME")
    _command(hooks, "prompt", "hooks:prompt", "--project NAME")
    _command(commands, "setup", "setup:setup", _VAULT).add_argument(
        "client", choices=CLIENTS, help=say("option.client")
    )
    _command(commands, "doctor", "doctor:doctor", "--project NAME", _VAULT)
    vault = _command(commands, "vault", "", _VAULT).add_subparsers(required=True, metavar="ACTION")
    note_filters = ("--tipo TIPO", "--folder FOLDER", "--tags A,B", "--status STATUS", "--include-raw")
    _command(vault, "vault-search", "vault:search", "QUERY...", "--limit N", *note_filters, _VAULT)
    _command(commands, "demo", "demo:demo")
    return parser


def _command(commands: Any, name: str, run: str, *usage: str) -> ArgumentParser:
    """`run` is `module:function`. `usage` reads as in a manual: `FILE`, `WORDS...`, `--switch`, `--flag VALUE`."""
    summary = say(f"help.{name}")
    parser: ArgumentParser = commands.add_parser(
        name.removeprefix("vault-"), help=summary, description=summary, allow_abbrev=False
    )
    parser.set_defaults(run=run)
    for item in (*usage, "--db FILE"):
        word, _, value = item.partition(" ")
        key = word.strip("-.").lower()
        options: dict[str, Any] = {
            "help": say(f"option.{name}.{key}" if f"option.{name}.{key}" in CATALOGUE else f"option.{key}")
        }
        if key in ("db", "json", "project", "vault"):  # or an action's default would undo the flag given before it
            options["default"] = SUPPRESS
        if word.startswith("-"):
            options |= {"metavar": value} if value else {"action": "store_true"}
        else:
            options |= {"metavar": key.upper(), "nargs": "+" if word.endswith("...") else None}
        parser.add_argument(word if word.startswith("-") else key, **options)
    return parser
