"""`mini-tars-hook`, and `mini-tars hook ...` and `brief`. They never write to the database, and a hook exits 0.

A hook runs before every prompt and after every file read, so what it imports is kept small.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from itertools import pairwise
from pathlib import Path

from mini_tars import messages
from mini_tars.assistants import briefing
from mini_tars.assistants.events import Event, Kind
from mini_tars.assistants.sessions import Session
from mini_tars.cli.opening import opened
from mini_tars.cli.project import AUTO, default_project, working_folder
from mini_tars.common import places
from mini_tars.common.paths import expand
from mini_tars.common.text import nfc
from mini_tars.config import Settings
from mini_tars.errors import DomainError, LockedError
from mini_tars.facts import fields
from mini_tars.messages import hooks
from mini_tars.models import Fact
from mini_tars.service import Service
from mini_tars.transfer.rules import kinds

_WAIT_SECONDS = 1.0  # the user's prompt is waiting too
_MAX_EVENT_BYTES = 32 * 2**20


def main(argv: Sequence[str] | None = None) -> int:
    """`mini-tars-hook [--KEY VALUE]...`. Exit 2 would erase the user's prompt, so nothing is a usage error."""
    with suppress(BaseException):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread per core, never used
        settings, event = Settings.read(_flags(sys.argv[1:] if argv is None else argv)), _event()
        with suppress(DomainError):  # a broken settings file is told below
            messages.use_language(settings.text("lang"))
        context, failure = _respond(event, event.kind, settings)
        if context or failure:
            _print(event.answer(context or failure, for_user=failure))
    return 0


def _flags(words: Sequence[str]) -> dict[str, str]:
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return {flag[2:]: value for flag, value in pairwise(parts) if flag.startswith("--")}


def session_start(_arguments: object, settings: Settings) -> None:
    _respond_in_plain_text("start", "SessionStart", settings)


def prompt(_arguments: object, settings: Settings) -> None:
    _respond_in_plain_text("prompt", "UserPromptSubmit", settings)


def brief(_arguments: object, settings: Settings) -> None:
    with _memory(settings, None) as service:
        print(_brief(service, Session(None, settings.db), has_vault=bool(settings.text("vault"))))


def _respond_in_plain_text(kind: Kind, name: str, settings: Settings) -> None:
    """Only JSON can reach the user, and only a session can be told just once."""
    event = Event(_event().fields | {"hook_event_name": name})
    context, failure = _respond(event, kind, settings)
    if context:
        _print(context)
    elif failure and event.session:
        _print(event.answer(failure, for_user=failure))


def _event() -> Event:
    with suppress(OSError, AttributeError, ValueError):  # no standard input at all
        return Event.read(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_EVENT_BYTES))
    return Event({})


def _print(text: str) -> None:
    """Unbuffered, so that a client that has left cannot make Python fail as it exits."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(text.encode("utf-8", "backslashreplace") + b"\n")


def _respond(event: Event, kind: Kind, settings: Settings) -> tuple[str, str]:
    """What to tell the model, or else the failure to tell everyone."""
    if kind == "other" or (kind == "prompt" and not event.prompt) or (kind == "file" and not event.paths):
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
        with _memory(settings, event.folder) as service:
            if kind == "start":
                return _brief(service, session, has_vault=bool(settings.text("vault"))), ""
            if kind == "prompt":
                return _offer(hooks.FOR_PROMPT, service.recall(event.prompt), session), ""
            return _offer(hooks.FOR_FILE, service.citing(_cited_as(event, service.root), session.shown()), session), ""
    except LockedError:  # it passes by itself
        return "", ""
    except DomainError as error:
        return "", hooks.FAILURE(code=error.code) if event.is_heard and session.claim_failure() else ""


def _memory(settings: Settings, folder: str | None) -> AbstractContextManager[Service]:
    project = default_project(settings) or AUTO
    return opened(settings, "read", project, folder=_worktree(folder), adopt=True, wait_seconds=_WAIT_SECONDS)


def _worktree(said: str | None) -> Path:
    """The project's folder; or where the assistant is, if that is another worktree of the same project."""
    project, current = working_folder(said), expand(said) if said else None
    if current and current != project and places.look(current).name == places.look(project).name:
        return current
    return project


def _brief(service: Service, session: Session, *, has_vault: bool) -> str:
    facts, total = service.foremost(briefing.MOST_IN_BRIEF)
    today = service.today()
    if not total and (backup := service.backup_to_restore()):
        return hooks.ONLY_IN_BACKUP(count=backup.facts)
    if not total:
        elsewhere = sum(project.active for project in service.projects())
        lines = [hooks.BRIEF_EMPTY(), hooks.TODAY(day=today), *[hooks.VAULT()] * has_vault]
        lines += [hooks.RULE_FILES()] if service.root and kinds.are_in(service.root) else []
        return " ".join(lines + [hooks.ELSEWHERE(count=elsewhere)] * bool(elsewhere))
    shown = session.shown()
    unseen = [fact for fact in facts if fact.id not in shown]
    first_line = briefing.opening(fields.stored_as(service.default_project), today, has_vault=has_vault)
    text, whole = briefing.brief(first_line, unseen, total - len(facts) + len(unseen), service.served)
    is_news = session.claim(whole) or (unseen and not whole)
    return text if is_news else ""


def _offer(heading: messages.Message, facts: list[Fact], session: Session) -> str:
    shown = session.shown()
    claimed = session.claim(fact.id for fact in facts if fact.id not in shown)
    return briefing.offered(heading, [fact for fact in facts if fact.id in claimed]) if claimed else ""


def _cited_as(event: Event, root: Path | None) -> list[str]:
    """The event's files from the repository's root, or with no repository, from the project's folder."""
    start, base = expand(event.folder) if event.folder else working_folder(), root or working_folder(event.folder)
    files = (expand(start / path) for path in event.paths)
    return [nfc(file.relative_to(base).as_posix()) for file in files if file.is_relative_to(base)]


if __name__ == "__main__":
    sys.exit(main())
