"""The commands `projects` and `projects rename`, and the hints that two projects may be one."""

import sys
from argparse import Namespace

from mini_tars.cli.output import db_flag, dim, quoted, remark
from mini_tars.cli.undo import undoable
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.messages import Message, phrases, say
from mini_tars.opening import opened
from mini_tars.service import Service

_SPLIT = Message(
    "The facts of {remote} are in two projects, and a clone sees only one. To join them: {command}"
)
_KEPT_APART = Message(
    'This folder is kept apart from the project "{name}". If they are one and the same, join them '
    "here: {command}"
)


def list_(arguments: Namespace, settings: Settings) -> None:
    with opened(settings, "read") as service:
        counts = service.projects.counts()
    if arguments.json:
        print(to_json({"projects": [count._asdict() for count in counts]}))
        return
    for count in counts:
        if sys.stdout.isatty():
            print(_laid_out(count.name, count.active, count.superseded))
        else:
            print(escape(count.name or ""), count.active, count.superseded, sep="\t")
    if not counts:
        remark(phrases.SEARCH_NOTHING())


def _laid_out(project: str | None, active: int, superseded: int) -> str:
    name = escape(project or say("(no project)"))
    line = f"{active:6}  {name}  "
    if superseded:
        line += dim(say("and {count} superseded", count=superseded))
    return line.rstrip()


def rename(arguments: Namespace, settings: Settings) -> None:
    with opened(settings, "write") as service, undoable(service, settings):
        name, count = service.projects.rename(arguments.old, arguments.new)
        if arguments.json:
            print(to_json({"project": name, "renamed": count}))
        else:
            print(say("Moved {count} fact(s) to {name}.", count=count, name=name))


def split_warnings(settings: Settings) -> list[str]:
    """Return a warning for each project that holds a part of another's facts."""
    with opened(settings, "read") as service:
        splits = service.projects.splits()
    return [
        _SPLIT(remote=remote, command=_rename_command(old, new, settings))
        for remote, old, new in splits
    ]


def join_hints(service: Service, settings: Settings) -> list[str]:
    """Return a hint for each other project that may be this folder's own."""
    return [
        _KEPT_APART(name=candidate, command=_rename_command(own, candidate, settings))
        for own, candidate in service.projects.possible_joins()
    ]


def offer_joins(service: Service, settings: Settings, *, most_facts: int) -> None:
    """Print the `join_hints` while this folder's project is new, with `most_facts` or fewer."""
    hints = join_hints(service, settings)
    if not hints:
        return
    own = [count for count in service.projects.counts() if count.name == service.default_project]
    if sum(count.active + count.superseded for count in own) <= most_facts:
        remark("\n".join(hints))


def _rename_command(old: str, new: str, settings: Settings) -> str:
    return f"mini-tars projects rename {quoted(old)} {quoted(new)}{db_flag(settings)}"
