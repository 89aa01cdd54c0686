"""The command `import`, and the summary that it prints."""

from argparse import Namespace
from functools import cache, partial
from pathlib import Path

from mini_tars.cli.context import claim_project, resolved
from mini_tars.cli.output import db_flag, further_counts, print_fact, with_progress
from mini_tars.cli.projects import split_warnings
from mini_tars.cli.undo import undoable
from mini_tars.common import repositories
from mini_tars.common.text import shorten, to_json
from mini_tars.config import Settings
from mini_tars.facts.draft import Batch
from mini_tars.facts.merge import ImportSummary
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.models import Snapshot
from mini_tars.opening import AUTO, default_project, opened, working_folder
from mini_tars.storage.database import Access
from mini_tars.transfer import documents, formats
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.input_files import Stream


def import_(arguments: Namespace, settings: Settings) -> None:
    if not (arguments.file or arguments.rules):
        arguments.usage_error("the following arguments are required: FILE")
    collector = Collector(
        settings.zone, resolved(settings, default_project(settings)), settings.allow_secrets
    )
    path = documents.located(arguments.file) if arguments.file else _whole_repository()
    if arguments.stop:
        _stop_following(path, arguments, settings)
        return
    projects = documents.Projects(
        is_named=bool(arguments.project),
        of_folder=cache(partial(resolved, settings, AUTO)),
        here=cache(partial(_project_here, settings)),
    )
    is_text = arguments.file != "-" and documents.takes(path) and not documents.is_json_export(path)
    if not is_text and not arguments.rules:
        collector.project = collector.project or projects.here()
        summary = _import_data(formats.read(arguments.file, collector), arguments, settings)
    elif not arguments.rules and (
        batch := documents.read_markdown_export(path, projects, collector)
    ):
        summary = _import_data(batch, arguments, settings)
    else:
        summary = _import_documents(path, arguments, settings, projects, collector)
    if summary.added and not arguments.dry_run:
        claim_project(settings)
    for origin, reason in summary.skipped:
        print(say("Skipped {origin}: {reason}", origin=origin, reason=reason))
    _print_changes(summary)
    _print_open_questions(summary, settings)
    for warning in split_warnings(settings) if arguments.merge else ():
        print(warning)
    if summary.left_out:
        print(
            say(
                "{count} fact(s) that were forgotten here stay out. To bring them in, add --force.",
                count=summary.left_out,
            )
        )
    if summary.left_retired:
        print(
            say(
                "{count} fact(s) that were retired here stay so. To bring them back, add --force.",
                count=summary.left_retired,
            )
        )
    counts = {
        phrases.COUNT_SUPERSEDED: summary.corrected,
        Message("{count} unchanged"): summary.unchanged,
        Message("{count} skipped"): len(summary.skipped) + summary.left_out + summary.left_retired,
    }
    outcome = (
        Message("Dry run, nothing changed. Would import {added} fact(s){others}.")
        if arguments.dry_run
        else Message("Imported {added} fact(s){others}.")
    )
    print(outcome(added=summary.added, others=further_counts(counts)))


def _project_here(settings: Settings) -> str | None:
    """Return the project that other programs' memories go to, when none is set."""
    with opened(settings, "read", falls_back=True) as service:
        return service.default_project


def _whole_repository() -> Path:
    return repositories.around(folder := working_folder()).root or folder


def _stop_following(path: Path, arguments: Namespace, settings: Settings) -> None:
    access: Access = "copy" if arguments.dry_run else "write"
    with opened(settings, access, folder=documents.home_of(path), adds_rows=True) as service:
        names = service.transfers.stop_following(path)
    for name in names:
        print(say("No longer following {name}. Its facts stay.", name=name))


def _import_documents(
    path: Path,
    arguments: Namespace,
    settings: Settings,
    projects: documents.Projects,
    collector: Collector,
) -> ImportSummary:
    imported = (documents.read_rules if arguments.rules else documents.read)(
        path, projects, collector
    )
    if not (imported.documents or imported.skipped):
        print(
            say(
                "No rule file was found in {path}. Files that git ignores are skipped: import one "
                "by its name.",
                path=path,
            )
        )
    access: Access = "copy" if arguments.dry_run else "write"
    with (
        opened(
            settings, access, create=bool(imported.documents), folder=documents.home_of(path)
        ) as service,
        undoable(service, settings, tell=print),
    ):
        return service.transfers.follow(imported, force=arguments.force)


def _import_data(
    source: Snapshot | Batch, arguments: Namespace, settings: Settings
) -> ImportSummary:
    if isinstance(source, Snapshot) and arguments.project:
        raise refused(
            "invalid_argument",
            "An export keeps its own projects. Leave out --project, and use `projects rename` "
            "afterwards.",
        )
    with (
        opened(settings, "copy" if arguments.dry_run else "write", create=True) as service,
        undoable(service, settings, tell=print),
    ):
        if isinstance(source, Batch):
            return service.transfers.merge(source, with_progress)
        if arguments.merge:
            return service.transfers.merge(
                Batch(source.facts, side_tables=source.side_tables),
                with_progress,
                force=arguments.force,
            )
        service.transfers.load(
            source._replace(facts=Stream(lambda: with_progress(source.facts), len(source.facts)))
        )
        return ImportSummary(added=len(source.facts))


def _print_changes(summary: ImportSummary) -> None:
    for rename in summary.renames:
        print(say('The project "{old}" is now "{new}".', old=rename.old, new=rename.new))
    for heading, facts, count in (
        (Message("Added:"), summary.first_added, summary.added),
        (Message("Changed:"), summary.first_changed, summary.changed),
    ):
        if facts:
            print(heading())
        for fact in facts:
            print_fact(fact)
        if facts and count > len(facts):
            print(say("…and {count} more.", count=count - len(facts)))


def _print_open_questions(summary: ImportSummary, settings: Settings) -> None:
    for one, other in summary.conflicts:
        print(
            say(
                "Both sides corrected one fact, and both corrections stay: #{one} and #{other}. "
                "Supersede the wrong one.",
                one=one,
                other=other,
            )
        )
    for one, other in summary.repeats:
        print(
            say(
                "#{one} and #{other} now say the same, and both are current. To keep the first: "
                "mini-tars retire {other}",
                one=one,
                other=other,
            )
        )
    for old, new in summary.contrary:
        print(
            say(
                "There #{new} replaces #{old}, but here it is the other way round. It stays as it "
                "is here.",
                old=old,
                new=new,
            )
        )
    flags = db_flag(settings)
    for fact, replaced in summary.forgotten_there:
        print(
            say(
                "#{id} {text} was forgotten there, and is still here. To erase it: mini-tars "
                "forget {id}{flags}",
                id=fact.id,
                text=to_json(shorten(fact.text, 120)),
                flags=flags,
            )
        )
        if replaced and not fact.superseded_by:
            print(
                say(
                    "  That makes {ids} current again.",
                    ids=", ".join(f"#{old}" for old in replaced),
                )
            )
