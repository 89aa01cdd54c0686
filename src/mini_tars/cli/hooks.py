"""The commands `mini-tars-hook`, `hook` and `brief`. They never write to the database, and a hook exits 0.

A hook runs before every prompt and after every file read, so what it imports is kept small.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars import messages
from mini_tars.assistants.clients import flags_in
from mini_tars.assistants.events import Event, Kind
from mini_tars.assistants.sessions import Session, note_run
from mini_tars.cli.context import AUTO, cited_as, default_project, opened, working_folder, worktree
from mini_tars.common import globs, repositories
from mini_tars.common.paths import expand
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.errors import DomainError, LockedError
from mini_tars.messages import cli as say
from mini_tars.storage import hook_query

if TYPE_CHECKING:
    from mini_tars.service import Service

DOCTOR_KEY = "mini_tars_doctor"  # in an event, it asks for a failure to be answered as {"failure": CODE}
_MAX_EVENT_BYTES = 32 * 2**20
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
        context, code = _respond(event, event.kind, settings)
        if code:
            _print(to_json({"failure": code}) if DOCTOR_KEY in event.fields else _failure(event, code))
        elif context:
            _print(event.answer(context))


def _failure(event: Event, code: str) -> str:
    return event.answer(say.FAILURE(code=code), for_user=say.FAILURE(code=code))


def session_start(_arguments: object, settings: Settings) -> None:
    _respond_in_plain_text("start", "SessionStart", settings)


def prompt(_arguments: object, settings: Settings) -> None:
    _respond_in_plain_text("prompt", "UserPromptSubmit", settings)


def brief(_arguments: object, settings: Settings) -> None:
    print(_context(Event({}), "start", Session(None, settings.db), settings))


def _respond_in_plain_text(kind: Kind, name: str, settings: Settings) -> None:
    """Answer as `mini-tars hook` does. A failure is told in JSON, which reaches the user, and only to a session."""
    event = Event(_event().fields | {"hook_event_name": name})
    context, code = _respond(event, kind, settings)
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


def _respond(event: Event, kind: Kind, settings: Settings) -> tuple[str, str]:
    """Return what to tell the model, or else the code of a failure that is to be told."""
    paths = event.paths() if kind == "file" else []
    if kind == "other" or (kind == "prompt" and not event.prompt) or (kind == "file" and not paths):
        return "", ""
    session = Session(event.session, Path())
    try:
        session = Session(event.session, settings.db)
        if event.starts_afresh:
            session.start_afresh()
        if kind == "prompt":
            session.count_prompt()
        if kind == "compaction" or not event.is_heard:
            return "", ""
        if kind == "file":
            return _for_files(event, paths, session, settings), ""
        return _context(event, kind, session, settings), ""
    except LockedError:  # it passes by itself
        return "", ""
    except DomainError as error:
        return "", error.code if event.is_heard and session.claim_failure() else ""


def _for_files(event: Event, paths: Sequence[str], session: Session, settings: Settings) -> str:
    """Offer the facts of the files' own repository, or else the session's. Most files are cited by no fact at all."""
    start, here = expand(event.folder or working_folder()), worktree(event.folder)
    files, patterns = [expand(start / path) for path in paths], hook_query.cited_paths(settings.db)
    homes = [root for file in files if (root := repositories.around(file.parent).root)]
    for folder in dict.fromkeys([*homes, repositories.around(here).root or here]):
        place = repositories.around(folder)
        names = [name for root in place.roots for name in cited_as(files, root or folder)]
        if patterns is None or any(globs.matches(pattern, name) for pattern in patterns for name in names):
            from mini_tars.assistants import hook  # here, because it loads the service

            is_elsewhere = place.main_root != repositories.around(here).main_root
            with _memory(settings, folder, AUTO if is_elsewhere else None) as service:
                if offer := hook.for_files(service, session, cited_as(files, service.root or folder)):
                    return offer
    return ""


def _context(event: Event, kind: Kind, session: Session, settings: Settings) -> str:
    from mini_tars.assistants import hook  # here, because it loads the service

    with _memory(settings, worktree(event.folder)) as service:
        if kind == "start":
            return hook.at_start(service, session, event.client, has_vault=bool(settings.text("vault")))
        return hook.for_prompt(service, session, event.prompt)


def _memory(settings: Settings, folder: Path, project: str | None = None) -> "AbstractContextManager[Service]":
    project = project or default_project(settings) or AUTO
    return opened(settings, "read", project, folder=folder, adopt=True, wait_seconds=_WAIT_SECONDS, walks=False)


if __name__ == "__main__":
    main()
