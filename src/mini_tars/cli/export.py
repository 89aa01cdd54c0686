"""The command `export`, which refuses to write over a database, or over the only copy of a fact."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from datetime import UTC
from pathlib import Path

from mini_tars import fields
from mini_tars.cli.context import resolved_project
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

_NO_DATABASE = Refusal(
    "storage_error",
    "There is no database at {path}. Check --db or MINI_TARS_DB, or remember a fact first.",
)
_CANNOT_COMPARE = Refusal(
    "invalid_argument",
    "{path} is an export that this release cannot read, so facts in it could be lost. Export to "
    "another name, or replace it with --force.",
)
_UNREAD = Message(
    "{count} fact(s) could not be read, unless you had forgotten them: {ids}. A backup may hold "
    "them: see `mini-tars restore --dry-run`."
)
_GARBLED = Message("Check the text of {ids}: � stands for what could not be read.")


def export(arguments: Namespace, settings: Settings) -> None:
    format_name = arguments.format or "json"
    if format_name.strip().lower() != "json":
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
    if arguments.salvage:
        snapshot = _salvaged(settings.db)
    else:
        snapshot = _snapshot(settings, arguments.project)
    _write(snapshot, arguments, settings)


def _snapshot(settings: Settings, project: str | None) -> Snapshot:
    """Return the facts of a project, or all of them.

    The default project narrows nothing: a backup script expects everything.
    """
    with opened(settings, "read") as service:
        # Or a mistyped --db would replace a good export with an empty one.
        if not settings.db.exists():
            raise _NO_DATABASE(path=settings.db)
        if not project:
            return service.transfers.export()
        return service.transfers.export_project(
            resolved_project(settings, project) or fields.EVERYWHERE
        )


def _salvaged(database: Path) -> Snapshot:
    """Return what can be read of a database that may be damaged, and say how much that is."""
    try:
        salvaged = salvage.read(database)
    except FileNotFoundError:
        raise _NO_DATABASE(path=database) from None
    except OSError as error:
        raise phrases.STORAGE_SYSTEM(path=database, reason=error.strerror) from error
    if salvaged.is_damaged and not salvaged.snapshot.facts:
        raise refused(
            "storage_error",
            "No fact could be read in {path}, so nothing was written. Check --db, or run "
            "`mini-tars restore`.",
            path=database,
        )
    if salvaged.is_damaged:
        integrity.mark(database)
    _remark_on_damage(salvaged, database)
    return salvaged.snapshot


def _remark_on_damage(salvaged: salvage.Salvage, path: Path) -> None:
    facts = salvaged.snapshot.facts
    if salvaged.is_damaged:
        remark(
            say("{path} is damaged; {count} fact(s) could be read.", path=path, count=len(facts))
        )
        garbled = [fact.id for fact in facts if "\ufffd" in fact.text]
    else:
        remark(say("No damage was found in {path}: {count} fact(s).", path=path, count=len(facts)))
        garbled = []
    if salvaged.unread:
        remark(_UNREAD(count=len(salvaged.unread), ids=some_ids(salvaged.unread)))
    if garbled:
        remark(_GARBLED(ids=some_ids(garbled)))


def _write(snapshot: Snapshot, arguments: Namespace, settings: Settings) -> None:
    data = export_format.dump(snapshot)
    try:
        if arguments.file == "-":
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
            return
        target = expand(arguments.file)
        is_pipe_or_device = os.path.exists(arguments.file) and not os.path.isfile(arguments.file)
        if is_pipe_or_device:  # it is written to, never replaced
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
            _refuse_to_lose_facts(
                target, snapshot, settings, is_one_project=bool(arguments.project)
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_private(target, data)
    except BrokenPipeError:  # which is no failure: the reader has seen enough
        raise
    except OSError as error:
        raise phrases.STORAGE_SYSTEM(path=arguments.file, reason=error.strerror) from error
    print(say("Exported {count} fact(s) to {path}.", count=len(snapshot.facts), path=target))


def _is_database(target: Path, database: Path) -> bool:
    """Tell whether `target` is the database, a name of its side files, or any SQLite file."""
    if side_files.is_reserved(target, database):
        return True
    if not target.is_file():
        return False
    with target.open("rb") as file:
        return file.read(len(input_files.SQLITE_HEADER)) == input_files.SQLITE_HEADER


def _refuse_to_lose_facts(
    target: Path, snapshot: Snapshot, settings: Settings, *, is_one_project: bool
) -> None:
    """Refuse to replace a fuller export.

    It may be the only copy of a memory that has since been deleted or damaged.
    """
    earlier = _export_in(target).facts
    if len(earlier) == 0:
        return
    if not snapshot.facts:
        raise refused(
            "invalid_argument",
            "{path} holds {count} fact(s), and the database has none. Import it, export to "
            "another name, or replace it with --force.",
            path=target,
            count=len(earlier),
        )
    # A fact leaves its project's export by being forgotten or moved, which only the whole database
    # can tell.
    is_renewal = is_one_project and _projects_in(earlier) == _projects_in(snapshot.facts)
    known = _snapshot(settings, None) if is_renewal else snapshot
    lost_count = _count_unaccounted_for(earlier, known)
    if lost_count:
        raise refused(
            "invalid_argument",
            "{path} holds {count} fact(s) that the database has neither kept nor forgotten. "
            "Import it first, export to another name, or replace it with --force.",
            path=target,
            count=lost_count,
        )


def _projects_in(facts: Iterable[Fact]) -> set[str]:
    return {fold(fact.project or "") for fact in facts}


def _count_unaccounted_for(facts: Iterable[Fact], known: Snapshot) -> int:
    """Count the facts that `known` neither has nor has forgotten."""
    identities = set(known.side_tables.forgotten)
    for fact in known.facts:
        identities.update(fact.identities)
    return sum(1 for fact in facts if identities.isdisjoint(fact.identities))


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
        if documents.is_json_export(target):
            raise _CANNOT_COMPARE(path=target)
        raise refused(
            "invalid_argument",
            "{path} exists, and is not a mini-tars export in this format. Choose another name, or "
            "add --force to replace it.",
            path=target,
        )
    try:
        return export_format.load(document, UTC)
    except DomainError:  # a newer release's, or one with a slip made by hand
        raise _CANNOT_COMPARE(path=target) from None
