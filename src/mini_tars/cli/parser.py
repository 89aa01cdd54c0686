"""The command line's parser, which is built from the declarations in `commands.py`."""

import sys
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any, NoReturn

from mini_tars import __version__
from mini_tars.cli.commands import COMMANDS, HELP_GROUPS, Command, ListFlag, Positional
from mini_tars.cli.output import flag_for
from mini_tars.common.text import escape
from mini_tars.messages import Message, say
from mini_tars.tools.tool import Argument

# The flags that a command and its action may both take, with their defaults.
_SHARED_DEFAULTS = {"db": None, "json": False, "project": None, "vault": None}

# argparse's own phrases. It follows the locale alone, and ships no translations.
_USAGE = Message("usage: ")
_ERROR_PHRASES = (
    Message("the following arguments are required:"),
    Message("unrecognized arguments:"),
    Message("expected one argument"),
    Message("ignored explicit argument"),
    Message("invalid choice:"),
    Message("(choose from"),
    Message("argument "),
)


def build_parser() -> ArgumentParser:
    """Return the parser of the whole command line, in the user's language."""
    parser = _Parser(
        prog="mini-tars",
        usage="%(prog)s COMMAND ...",
        description=_overview(),
        formatter_class=RawDescriptionHelpFormatter,
    )
    # argparse cannot group commands, so its own listing is hidden and the description holds ours.
    parser.add_argument("-h", "--help", action="help", help=SUPPRESS)
    parser.add_argument(
        "--version", action="version", version=f"mini-tars {__version__}", help=SUPPRESS
    )
    parser.set_defaults(**_SHARED_DEFAULTS)
    parser.add_commands(COMMANDS, prog=parser.prog, required=True, metavar="COMMAND", help=SUPPRESS)
    return parser


def _overview() -> str:
    lines = [say("A local memory for coding assistants. Start with: mini-tars demo"), ""]
    for title, commands in HELP_GROUPS:
        lines.append(title())
        lines += [f"  {command.name:<10}{command.summary()}" for command in commands]
        lines.append("")
    lines.append(
        say("A command's flags: mini-tars COMMAND --help. The version: mini-tars --version")
    )
    return "\n".join(lines)


class _Parser(ArgumentParser):
    """A parser that speaks the user's language, and suggests the word nearest to a slip."""

    def __init__(self, **options: Any) -> None:
        # No abbreviations: a flag added later must not break a script that shortened another.
        super().__init__(add_help=False, allow_abbrev=False, **options)
        self._first_words: Collection[str] = ()  # those that it takes, if they are a fixed set
        self._positional_group = self.add_argument_group(say("positional arguments"))
        self._flag_group = self.add_argument_group(say("options"))

    def add_commands(self, commands: Iterable[Command], **options: Any) -> None:
        """Add a parser for each command. `options` are those of `add_subparsers`."""
        subparsers = self.add_subparsers(**options)
        for command in commands:
            summary = command.summary()
            subparser = subparsers.add_parser(command.name, help=summary, description=summary)
            subparser._declare(command)
        self._first_words = subparsers.choices

    def _declare(self, command: Command) -> None:
        self.set_defaults(run=command.run, usage_error=self.error)
        self._flag_group.add_argument(
            "-h", "--help", action="help", help=say("show this help message and exit")
        )
        for argument in command.arguments:
            if isinstance(argument, Positional):
                self._add_positional(argument)
            else:
                self._flag_group.add_argument(flag_for(argument.name), **_flag_options(argument))
        if command.actions:
            self.add_commands(
                command.actions, title=say("actions"), metavar="ACTION", required=not command.run
            )
        if command.epilog:
            self.epilog = command.epilog()

    def _add_positional(self, positional: Positional) -> None:
        options: dict[str, Any] = {"nargs": positional.nargs, "help": positional.help()}
        if positional.choices:
            options["choices"] = positional.choices
            self._first_words = positional.choices
        else:
            options["metavar"] = positional.name.upper()
        self._positional_group.add_argument(positional.name, **options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if args:
            self._refuse_a_slip(args[0])
        return super().parse_known_args(args, namespace)

    def _refuse_a_slip(self, word: str) -> None:
        """Exit with a suggestion if the first word is unknown, and near one that is known."""
        if word in self._first_words or word.startswith("-"):
            return
        near = get_close_matches(word.lower(), list(self._first_words), n=1, cutoff=0.7)
        if near:
            problem = say(
                "invalid choice: {typed}. Did you mean {near}?",
                typed=repr(word),
                near=repr(near[0]),
            )
            self.error(problem)

    def format_help(self) -> str:
        return _translated(super().format_help(), [_USAGE])

    def error(self, message: str) -> NoReturn:
        usage = _translated(self.format_usage(), [_USAGE])
        label = say("error: ")
        # The message is escaped because it quotes what was typed.
        problem = _translated(escape(message), _ERROR_PHRASES)
        self.exit(2, f"{usage}{self.prog}: {label}{problem}\n")


def _translated(text: str, phrases: Iterable[Message]) -> str:
    """Return a text of argparse's with these phrases in the user's language."""
    for phrase in phrases:
        text = text.replace(phrase.english, phrase(), 1)
    return text


def _flag_options(flag: Argument | ListFlag) -> dict[str, Any]:
    """Return what `add_argument` is told of a flag."""
    options: dict[str, Any] = {"help": flag.help()}
    if isinstance(flag, ListFlag):
        options.update(metavar=flag.metavar, nargs="+")
    elif flag.type == "boolean":
        options["action"] = "store_true"
    else:
        options["metavar"] = flag.metavar

    if flag.name == "vault":
        options["action"] = _TakeLastVault
    elif flag.name in ("avoid", "avoid_editing"):
        options["action"] = _JoinLists

    if flag.name in _SHARED_DEFAULTS:
        # Or an action's default would undo the flag that was given to its command.
        options["default"] = SUPPRESS
    return options


class _TakeLastVault(Action):
    """Takes the last `--vault`, and warns if there were others."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        earlier = getattr(namespace, self.dest, None)
        if earlier not in (None, value):
            warning = say(
                "Warning: --vault was given twice, and only {used} is used. Set up a server for "
                "each vault.",
                used=value,
            )
            print(warning, file=sys.stderr, flush=True)
        setattr(namespace, self.dest, value)


class _JoinLists(Action):
    """Joins the lists of a flag that is given several times."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        earlier = getattr(namespace, self.dest)
        lists = [given for given in (earlier, value) if given]
        setattr(namespace, self.dest, ",".join(lists))
