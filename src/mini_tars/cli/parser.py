"""Every command and flag."""

from argparse import ArgumentParser
from typing import Any

from mini_tars import __version__
from mini_tars.messages import CATALOGUE, say


def build_parser() -> ArgumentParser:
    # No abbreviations: a flag added later must not break a script that shortened another.
    parser = ArgumentParser(prog="mini-tars", description=say("help"), allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"mini-tars {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    _command(commands, "serve", "serve:serve", "--http", "--host HOST", "--port PORT")
    _command(commands, "export", "transfer:export", "FILE")
    _command(commands, "import", "transfer:import_", "FILE")
    _command(commands, "demo", "demo:demo")
    return parser


def _command(commands: Any, name: str, run: str, *usage: str) -> None:
    """`run` is `module:function`. Each of `usage` is written as a manual would: `FILE`, `--on`, `--flag VALUE`."""
    summary = say(f"help.{name}")
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(run=run)
    for item in (*usage, "--db FILE"):
        word, _, value = item.partition(" ")
        key = word.lstrip("-").lower()
        text = say(f"option.{name}.{key}" if f"option.{name}.{key}" in CATALOGUE else f"option.{key}")
        if not word.startswith("-"):
            parser.add_argument(key, metavar=word, help=text)
        elif value:
            parser.add_argument(word, metavar=value, help=text)
        else:
            parser.add_argument(word, action="store_true", help=text)
