"""The command `export`, and its refusals to write over a database, or over the only copy of
something.
"""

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
from mini_tars.messages import Message, Refusal, phrases, refused, say
from mini_tars.models import Fact, Snapshot
from mini_tars.opening import opened
from mini_tars.storage import integrity, salvage, side_files
from mini_tars.transfer import documents, export_format, input_files

_STORAGE_MISSING = Refusal(
    "storage_error",
    "There is no database at {path}. Check --db or MINI_TARS_DB, or remember a fact first.",
)
_EXPORT_CANNOT_COMPARE = Refusal(
    "invalid_argument",
    "{path} is an export that this release cannot read, so facts in it could be lost. Export to "
    "another name, or replace it with --force.",
)


def export(arguments: Namespace, settings: Settings) -> None:
    if (arguments.format or "json").strip().lower() != "json":
        raise refused(
            "invalid_argument",
            "The only format is JSON. To give facts to a team, use: mini-tars share ID...",
        )
    if arguments.salvage and arguments.project:
        raise refused(
            "invalid_argument",
            "--salvage writes every readable fact. Leave out --project, and import the result "
            "first.",
        )
    taken = _salvaged(settings.db) if arguments.salvage else _taken(settings, arguments.project)
    check = partial(
        _refuse_to_lose_facts,
        taken=taken,
        settings=settings,
        is_one_project=bool(arguments.project),
    )
    _write(export_format.dump(taken), len(taken.facts), arguments, settings, check)


def _write(
    data: bytes, count: int, arguments: Namespace, settings: Settings, check: Callable[[Path], None]
) -> None:
    """Write an export of `count` facts, once `check` allows its target to be replaced."""
    try:
        if arguments.file == "-":
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            return
        target = expand(arguments.file)
        if os.path.exists(arguments.file) and not os.path.isfile(arguments.file):
            # a pipe or a device is written to, never replaced
            Path(arguments.file).write_bytes(data)
            return
        if _is_database(target, settings.db):
            raise refused(
                "invalid_argument",
                "{path} is a database or one of its backups. Export to another name, such as "
                "facts.json.",
                path=target,
            )
        if not arguments.force:
            check(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_private(target, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise phrases.STORAGE_SYSTEM(path=arguments.file, reason=error.strerror) from error
    print(say("Exported {count} fact(s) to {path}.", count=count, path=target))


def _taken(settings: Settings, project: str | None) -> Snapshot:
    """Return what to export.

    The default project narrows nothing: a backup script expects everything.
    """
    with opened(settings, "read") as service:
        # or a mistyped --db would replace a good export with an empty one
        if not settings.db.exists():
            raise _STORAGE_MISSING(path=settings.db)
        return (
            service.transfers.export_project(resolved(settings, project) or fields.EVERYWHERE)
            if project
            else service.transfers.export()
        )


def _salvaged(database: Path) -> Snapshot:
    try:
        saved = salvage.read(database)
    except FileNotFoundError:
        raise _STORAGE_MISSING(path=database) from None
    except OSError as error:
        raise phrases.STORAGE_SYSTEM(path=database, reason=error.strerror) from error
    facts = saved.snapshot.facts
    if saved.is_damaged and not facts:
        raise refused(
            "storage_error",
            "No fact could be read in {path}, so nothing was written. Check --db, or run "
            "`mini-tars restore`.",
            path=database,
        )
    if saved.is_damaged:
        integrity.mark(database)
    remark(
        (
            Message("{path} is damaged; {count} fact(s) could be read.")
            if saved.is_damaged
            else Message("No damage was found in {path}: {count} fact(s).")
        )(path=database, count=len(facts))
    )
    if saved.unread:
        remark(
            say(
                "{count} fact(s) could not be read, unless you had forgotten them: {ids}. A "
                "backup may hold them: see `mini-tars restore --dry-run`.",
                count=len(saved.unread),
                ids=some_ids(saved.unread),
            )
        )
    if mended := [fact.id for fact in facts if saved.is_damaged and "\ufffd" in fact.text]:
        remark(
            say(
                "Check the text of {ids}: � stands for what could not be read.",
                ids=some_ids(mended),
            )
        )
    return saved.snapshot


def _refuse_to_lose_facts(
    target: Path, taken: Snapshot, settings: Settings, *, is_one_project: bool
) -> None:
    """Refuse to replace a fuller export, which may be the only copy of a memory since deleted or
    damaged.
    """
    if not len(earlier := _export_in(target).facts):
        return
    if not taken.facts:
        raise refused(
            "invalid_argument",
            "{path} holds {count} fact(s), and the database has none. Import it, export to "
            "another name, or replace it with --force.",
            path=target,
            count=len(earlier),
        )
    # A fact leaves its project's export by being forgotten or moved, which only the whole database
    # can tell.
    is_renewal = is_one_project and _projects_in(earlier) == _projects_in(taken.facts)
    known = _taken(settings, None) if is_renewal else taken
    accounted_for = {uid for fact in known.facts for uid in fact.identities} | set(
        known.side_tables.forgotten
    )
    if lost := sum(accounted_for.isdisjoint(fact.identities) for fact in earlier):
        raise refused(
            "invalid_argument",
            "{path} holds {count} fact(s) that the database has neither kept nor forgotten. "
            "Import it first, export to another name, or replace it with --force.",
            path=target,
            count=lost,
        )


def _export_in(target: Path) -> Snapshot:
    """Read the export at `target`.

    A missing or blank file reads as empty, and any other file is refused.
    """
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
        refusal = (
            _EXPORT_CANNOT_COMPARE
            if documents.is_json_export(target)
            else Refusal(
                "invalid_argument",
                "{path} exists, and is not a mini-tars export in this format. Choose another "
                "name, or add --force to replace it.",
            )
        )
        raise refusal(path=target)
    try:
        return export_format.load(document, UTC)
    except DomainError:  # a newer release's, or one with a slip made by hand
        raise _EXPORT_CANNOT_COMPARE(path=target) from None


def _projects_in(facts: Iterable[Fact]) -> set[str]:
    return {fold(fact.project or "") for fact in facts}


def _is_database(target: Path, database: Path) -> bool:
    """Tell whether `target` is the database, a name that its side files take, or any other SQLite
    file.
    """
    if side_files.is_reserved(target, database):
        return True
    if not target.is_file():
        return False
    with target.open("rb") as file:
        return file.read(len(input_files.SQLITE_HEADER)) == input_files.SQLITE_HEADER
