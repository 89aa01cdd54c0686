"""The commands `projects` and `projects rename`."""

import sys
from argparse import Namespace

from mini_tars.cli import output
from mini_tars.cli.output import db_flag, quoted, remark
from mini_tars.cli.undo import undoable
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.messages import Message, phrases, say
from mini_tars.opening import opened
from mini_tars.service import Service

_PROJECTS_NONE = Message("(no project)")


def list_(arguments: Namespace, settings: Settings) -> None:
    with opened(settings, "read") as service:
        counts = service.projects.counts()
    if arguments.json:
        print(to_json({"projects": [count._asdict() for count in counts]}))
        return
    for count in counts:
        if sys.stdout.isatty():
            history = (
                output.styled(say("and {count} superseded", count=count.superseded), 2)
                if count.superseded
                else ""
            )
            print(f"{count.active:6}  {escape(count.name or _PROJECTS_NONE())}  {history}".rstrip())
        else:
            print(escape(count.name or ""), count.active, count.superseded, sep="\t")
    if not counts:
        remark(phrases.SEARCH_NOTHING())


def split_warnings(settings: Settings) -> list[str]:
    """Return a line for each project that holds a part of another's facts, with the command that
    joins them.
    """
    with opened(settings, "read") as service:
        splits = service.projects.splits()
    return [
        say(
            "The facts of {remote} are in two projects, and a clone sees only one. To join them: "
            "{command}",
            remote=remote,
            command=rename_command(old, new) + db_flag(settings),
        )
        for remote, old, new in splits
    ]


def join_hints(service: Service, settings: Settings) -> list[str]:
    """Return a line for each project that may be this folder's own, with the command that joins
    them.
    """
    return [
        say(
            'This folder is kept apart from the project "{name}". If they are one and the same, '
            "join them here: {command}",
            name=other,
            command=rename_command(own, other) + db_flag(settings),
        )
        for own, other in service.projects.possible_joins()
    ]


def rename_command(old: str, new: str) -> str:
    return f"mini-tars projects rename {quoted(old)} {quoted(new)}"


def rename(arguments: Namespace, settings: Settings) -> None:
    with opened(settings, "write") as service, undoable(service, settings):
        name, count = service.projects.rename(arguments.old, arguments.new)
        if arguments.json:
            print(to_json({"project": name, "renamed": count}))
        else:
            print(say("Moved {count} fact(s) to {name}.", count=count, name=name))
