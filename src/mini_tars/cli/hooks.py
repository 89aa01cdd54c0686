"""The commands `mini-tars-hook`, `hook` and `brief`. They never write to the database, and a hook exits 0.

A hook runs before every prompt and around every command and file read, so what it imports is kept small.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars import messages
from mini_tars.assistants import habits
from mini_tars.assistants.clients import CLIENTS, flags_in
from mini_tars.assistants.events import Event, Kind
from mini_tars.assistants.sessions import Session, note_run
from mini_tars.assistants.shell import CommandLine
from mini_tars.cli.context import AUTO, claim_project, default_project, opened, working_folder, worktree
from mini_tars.common import globs, repositories
from mini_tars.common.paths import cited_as, expand
from mini_tars.common.text import to_json
from mini_tars.common.whereabouts import Whereabouts
from mini_tars.common.working_tree import WorkingTree
from mini_tars.config import Settings
from mini_tars.errors import DomainError, LockedError
from mini_tars.messages import assistants as say_assistants
from mini_tars.messages import cli as say
from mini_tars.storage import hook_query

if TYPE_CHECKING:
    from mini_tars.assistants.hook import Hook

DOCTOR_KEY = "mini_tars_doctor"  # in an event, it asks for a failure to be answered as {"failure": CODE}
_MAX_EVENT_BYTES = 32 * 2**20
_SUBAGENTS_BRIEF = 2_000  # characters
_WAIT_SECONDS = 1.0  # for a lock; the user's prompt is waiting too


def main() -> None:
    """Run `mini-tars-hook [--KEY VALUE]...`. Exit 2 would erase the user's prompt, so nothing is a usage error."""
    with suppress(BaseException):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread per core, never used
        flags = flags_in(sys.argv[1:])
        settings, event = Settings.read(flags), _event(flags.get("client", ""))
        if event.name and event.client_name and DOCTOR_KEY not in event.fields:
            note_run(event.client_name)
        with suppress(DomainError):  # a broken settings file is told below
            messages.use_language(settings.text("lang"))
        context, code = respond(event, event.kind, settings)
        if code:
            _print(to_json({"failure": code}) if DOCTOR_KEY in event.fields else _failure(event, code))
        elif context:
            _print(event.denial(context) if event.kind == "command" else event.answer(context))


def _failure(event: Event, code: str) -> str:
    return event.answer(say.FAILURE(code=code), for_user=say.FAILURE(code=code))


def session_start(_arguments: object, settings: Settings) -> None:
    _respond_in_plain_text("start", "SessionStart", settings)


def prompt(_arguments: object, settings: Settings) -> None:
    _respond_in_plain_text("prompt", "UserPromptSubmit", settings)


def brief(_arguments: object, settings: Settings) -> None:
    print(_context(Event({}), "start", Session(None, settings.db), settings))
    claim_project(settings)


def _respond_in_plain_text(kind: Kind, name: str, settings: Settings) -> None:
    """Answer as `mini-tars hook` does. A failure is told in JSON, which reaches the user, and only to a session."""
    event = Event(_event().fields | {"hook_event_name": name})
    context, code = respond(event, kind, settings)
    if context:
        _print(context)
    elif code and event.session:
        _print(_failure(event, code))


def _event(client: str = "") -> Event:
    with suppress(OSError, AttributeError, ValueError):  # no standard input at all
        return Event.read(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_EVENT_BYTES), client)
    return Event({})


def _print(text: str) -> None:
    """Print unbuffered, so that a client that has left cannot make Python fail as it exits."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(text.encode("utf-8", "backslashreplace") + b"\n")


def respond(event: Event, kind: Kind, settings: Settings) -> tuple[str, str]:
    """Return what to tell the model, or else the code of a failure that is to be told."""
    if kind == "command":
        return _reason_to_stop(event, settings), ""
    paths, output = (event.paths(), event.failure()) if kind == "tool" else ([], "")
    if kind == "other" or (kind == "prompt" and not event.prompt) or (kind == "tool" and not (paths or output)):
        return "", ""
    session = Session(event.session, Path())
    try:
        session = Session(event.session, settings.db)
        if event.starts_afresh:
            session.start_afresh()
        if kind == "prompt":
            session.count_prompt(habits.fingerprint(event.prompt))
        if kind == "compaction" or not event.is_heard:
            return "", ""
        if kind == "tool":
            return _after_failure(event, output, session, settings) or _for_files(event, paths, session, settings), ""
        return _context(event, kind, session, settings), ""
    except LockedError:  # it passes by itself
        return "", ""
    except DomainError as error:
        return "", error.code if event.is_heard and session.claim_failure() else ""


def _reason_to_stop(event: Event, settings: Settings) -> str:
    """Return why a command is stopped, or "". Whatever goes wrong, it passes. Most match no fact's pattern at all."""
    with suppress(DomainError):
        if event.session and settings.guards:
            line, patterns = CommandLine(event.command), hook_query.listed(settings.db, "avoid")
            if patterns is None or any(map(line.matches, patterns)):
                with _hook(event, Session(event.session, settings.db), settings, worktree(event.folder)) as hook:
                    return hook.before_command(line)
    return ""


def _after_failure(event: Event, output: str, session: Session, settings: Settings) -> str:
    if not output:
        return ""
    with _hook(event, session, settings, worktree(event.folder)) as hook:
        return hook.after_failure(output)


def _for_files(event: Event, paths: Sequence[str], session: Session, settings: Settings) -> str:
    """Offer the facts of the files' own repository, or else the session's. Most files are cited by no fact at all."""
    start, here = expand(event.folder or working_folder()), worktree(event.folder)
    files = [expand(start / path) for path in paths]
    if event.is_a_write and any(client.rules.is_memory(file) for client in CLIENTS.values() for file in files):
        return say_assistants.OWN_MEMORY() if session.claim_own_memory() else ""
    patterns, own = hook_query.listed(settings.db, "files"), repositories.around(here)
    homes = [root for file in files if (root := repositories.around(file.parent).root)]
    for folder in dict.fromkeys([*homes, own.root or here]):
        place = repositories.around(folder)
        if patterns is None or any(_are_cited(files, patterns, root, folder) for root in place.roots):
            with _hook(event, session, settings, folder, None if place.main_root == own.main_root else AUTO) as hook:
                if offer := hook.for_files(files):
                    return offer
    return ""


def _are_cited(files: Sequence[Path], patterns: Sequence[str], root: Path | None, folder: Path) -> bool:
    if not (names := cited_as(files, root or folder)):
        return False
    moved = Whereabouts(WorkingTree(root)).moves(patterns).values() if root and patterns else ()
    return any(globs.matches(pattern, name) for pattern in (*patterns, *moved) for name in names)


def _context(event: Event, kind: Kind, session: Session, settings: Settings) -> str:
    with _hook(event, session, settings, worktree(event.folder)) as hook:
        if kind == "prompt":
            return hook.for_prompt(event.prompt)
        size = min(settings.brief_size, _SUBAGENTS_BRIEF) if event.name == "SubagentStart" else settings.brief_size
        return hook.at_start(size, has_vault=bool(settings.text("vault")))


@contextmanager
def _hook(
    event: Event, session: Session, settings: Settings, folder: Path, project: str | None = None
) -> Iterator["Hook"]:
    """Open the memory of the repository in `folder`."""
    from mini_tars.assistants.hook import Hook  # here, because it loads the service

    project, said = project or default_project(settings) or AUTO, expand(event.folder or folder)
    with opened(
        settings, "read", project, folder=folder, adopt=True, wait_seconds=_WAIT_SECONDS, walks=False
    ) as service:
        is_inside = service.root and said.is_relative_to(service.root)
        yield Hook(service, session, event.client, said if is_inside else folder)


if __name__ == "__main__":
    main()
