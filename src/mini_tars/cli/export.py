"""The command `export`, and its refusals to write over a database, or over the only copy of something."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from datetime import UTC
from functools import partial
from pathlib import Path

from mini_tars import fields
from mini_tars.cli.context import resolved
from mini_tars.cli.output import remark, some_ids
from mini_tars.common import files
from mini_tars.common.paths import expand
from mini_tars.common.text import fold
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.messages import cli as say
from mini_tars.messages import storage as say_storage
from mini_tars.models import Fact, Snapshot
from mini_tars.opening import opened
from mini_tars.storage import integrity, salvage, side_files
from mini_tars.transfer import documents, export_format, input_files


def export(arguments: Namespace, settings: Settings) -> None:
    if (arguments.format or "json").strip().lower() != "json":
        raise say.MARKDOWN_IS_GONE()
    if arguments.salvage and arguments.project:
        raise say.SALVAGE_IS_WHOLE()
    taken = _salvaged(settings.db) if arguments.salvage else _taken(settings, arguments.project)
    check = partial(_refuse_to_lose_facts, taken=taken, settings=settings, is_one_project=bool(arguments.project))
    _write(export_format.dump(taken), len(taken.facts), arguments, settings, check)


def _write(data: bytes, count: int, arguments: Namespace, settings: Settings, check: Callable[[Path], None]) -> None:
    """Write an export of `count` facts, once `check` allows its target to be replaced."""
    try:
        if arguments.file == "-":
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            return
        target = expand(arguments.file)
        if os.path.exists(arguments.file) and not os.path.isfile(arguments.file):
            Path(arguments.file).write_bytes(data)  # a pipe or a device is written to, never replaced
            return
        if _is_database(target, settings.db):
            raise say.EXPORT_TARGET(path=target)
        if not arguments.force:
            check(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_private(target, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise say_storage.STORAGE_SYSTEM(path=arguments.file, reason=error.strerror) from error
    print(say.EXPORT_DONE(count=count, path=target))


def _taken(settings: Settings, project: str | None) -> Snapshot:
    """Return what to export. The default project narrows nothing: a backup script expects everything."""
    with opened(settings, "read") as service:
        if not settings.db.exists():  # or a mistyped --db would replace a good export with an empty one
            raise say.STORAGE_MISSING(path=settings.db)
        return service.export_project(resolved(settings, project) or fields.EVERYWHERE) if project else service.export()


def _salvaged(database: Path) -> Snapshot:
    try:
        saved = salvage.read(database)
    except FileNotFoundError:
        raise say.STORAGE_MISSING(path=database) from None
    except OSError as error:
        raise say_storage.STORAGE_SYSTEM(path=database, reason=error.strerror) from error
    facts = saved.snapshot.facts
    if saved.is_damaged and not facts:
        raise say.EXPORT_NOTHING_READABLE(path=database)
    if saved.is_damaged:
        integrity.mark(database)
    remark((say.EXPORT_DAMAGED if saved.is_damaged else say.EXPORT_SOUND)(path=database, count=len(facts)))
    if saved.unread:
        remark(say.EXPORT_UNREAD(count=len(saved.unread), ids=some_ids(saved.unread)))
    if mended := [fact.id for fact in facts if saved.is_damaged and "\ufffd" in fact.text]:
        remark(say.EXPORT_MENDED(ids=some_ids(mended)))
    return saved.snapshot


def _refuse_to_lose_facts(target: Path, taken: Snapshot, settings: Settings, *, is_one_project: bool) -> None:
    """Refuse to replace a fuller export, which may be the only copy of a memory since deleted or damaged."""
    if not len(earlier := _export_in(target).facts):
        return
    if not taken.facts:
        raise say.EXPORT_WOULD_EMPTY(path=target, count=len(earlier))
    # A fact leaves its project's export by being forgotten or moved, which only the whole database can tell.
    is_renewal = is_one_project and _projects_in(earlier) == _projects_in(taken.facts)
    known = _taken(settings, None) if is_renewal else taken
    accounted_for = {uid for fact in known.facts for uid in fact.identities} | set(known.side_tables.forgotten)
    if lost := sum(accounted_for.isdisjoint(fact.identities) for fact in earlier):
        raise say.EXPORT_WOULD_LOSE(path=target, count=lost)


def _export_in(target: Path) -> Snapshot:
    """Read the export at `target`. A missing or blank file reads as empty, and any other file is refused."""
    try:
        with target.open("rb") as file:
            data = input_files.read_limited(file, input_files.MAX_IMPORT_BYTES)
        if not data.strip():
            return Snapshot()
        document = input_files.parse_export(data)
    except FileNotFoundError:
        return Snapshot()
    except DomainError:
        document = None
    if not isinstance(document, dict) or not document.keys() >= {"schema_version", "facts"}:
        refusal = say.EXPORT_CANNOT_COMPARE if documents.is_json_export(target) else say.NOT_OURS_TO_REPLACE
        raise refusal(path=target)
    try:
        return export_format.load(document, UTC)
    except DomainError:  # a newer release's, or one with a slip made by hand
        raise say.EXPORT_CANNOT_COMPARE(path=target) from None


def _projects_in(facts: Iterable[Fact]) -> set[str]:
    return {fold(fact.project or "") for fact in facts}


def _is_database(target: Path, database: Path) -> bool:
    """Tell whether `target` is the database, a name that its side files take, or any other SQLite file."""
    if side_files.is_reserved(target, database):
        return True
    if not target.is_file():
        return False
    with target.open("rb") as file:
        return file.read(len(input_files.SQLITE_HEADER)) == input_files.SQLITE_HEADER
