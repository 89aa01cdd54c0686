"""The command `import`, and the summary that it prints."""

from argparse import Namespace
from functools import cache, partial
from pathlib import Path

from mini_tars.cli.context import claim_project, resolved_project, write_access
from mini_tars.cli.output import db_flag, further_counts, print_fact, with_progress
from mini_tars.cli.projects import split_warnings
from mini_tars.cli.undo import undoable
from mini_tars.common import repositories
from mini_tars.common.text import shorten, to_json
from mini_tars.config import Settings
from mini_tars.facts.draft import Batch
from mini_tars.facts.imported_files import ImportedFiles
from mini_tars.facts.merge import ImportSummary
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.models import Fact, Snapshot
from mini_tars.opening import AUTO, default_project, opened, working_folder
from mini_tars.transfer import documents, formats
from mini_tars.transfer.collector import Collector
from mini_tars.transfer.input_files import Stream

_NO_RULE_FILE = Message(
    "No rule file was found in {path}. Files that git ignores are skipped: import one by its name."
)
_BOTH_CORRECTED = Message(
    "Both sides corrected one fact, and both corrections stay: #{one} and #{other}. Supersede the "
    "wrong one."
)
_SAY_THE_SAME = Message(
    "#{one} and #{other} now say the same, and both are current. To keep the first: mini-tars "
    "retire {other}"
)
_OTHER_WAY_ROUND = Message(
    "There #{new} replaces #{old}, but here it is the other way round. It stays as it is here."
)
_FORGOTTEN_THERE = Message(
    "#{id} {text} was forgotten there, and is still here. To erase it: mini-tars forget {id}{flags}"
)
_LEFT_OUT = Message(
    "{count} fact(s) that were forgotten here stay out. To bring them in, add --force."
)
_LEFT_RETIRED = Message(
    "{count} fact(s) that were retired here stay so. To bring them back, add --force."
)
_WOULD_IMPORT = Message("Dry run, nothing changed. Would import {added} fact(s){others}.")


def import_(arguments: Namespace, settings: Settings) -> None:
    if not (arguments.file or arguments.rules):
        arguments.usage_error("the following arguments are required: FILE")
    zone = settings.zone
    project = resolved_project(settings, default_project(settings))
    collector = Collector(zone, project, settings.allow_secrets)
    path = documents.located(arguments.file) if arguments.file else _whole_repository()
    if arguments.stop:
        _stop_following(path, arguments, settings)
        return
    summary = _import(path, collector, arguments, settings)
    if summary.added and not arguments.dry_run:
        claim_project(settings)
    _print_summary(summary, arguments, settings)


def _whole_repository() -> Path:
    folder = working_folder()
    return repositories.around(folder).root or folder


def _stop_following(path: Path, arguments: Namespace, settings: Settings) -> None:
    access = write_access(arguments)
    with opened(settings, access, folder=documents.home_of(path), adds_rows=True) as service:
        names = service.transfers.stop_following(path)
    for name in names:
        print(say("No longer following {name}. Its facts stay.", name=name))


def _import(
    path: Path, collector: Collector, arguments: Namespace, settings: Settings
) -> ImportSummary:
    """Read `path` as what it is, and store its facts."""
    projects = documents.Projects(
        is_named=bool(arguments.project),
        of_folder=cache(partial(resolved_project, settings, AUTO)),
        here=cache(partial(_project_here, settings)),
    )
    is_text = (
        arguments.file != "-" and documents.is_document(path) and not documents.is_json_export(path)
    )
    if arguments.rules:
        rule_files = documents.read_rules(path, projects, collector)
        return _follow(rule_files, path, arguments, settings)
    if not is_text:
        collector.project = collector.project or projects.here()
        return _store(formats.read(arguments.file, collector), arguments, settings)
    markdown_export = documents.read_markdown_export(path, projects, collector)
    if markdown_export:
        return _store(markdown_export, arguments, settings)
    return _follow(documents.read(path, projects, collector), path, arguments, settings)


def _project_here(settings: Settings) -> str | None:
    """Return the project that other programs' memories go to, when none is set."""
    with opened(settings, "read", falls_back=True) as service:
        return service.default_project


def _follow(
    files: ImportedFiles, path: Path, arguments: Namespace, settings: Settings
) -> ImportSummary:
    """Store the facts of the text files that were read at `path`, and follow those from now on."""
    if not (files.documents or files.skipped):
        print(_NO_RULE_FILE(path=path))
    access = write_access(arguments)
    home = documents.home_of(path)
    with (
        opened(settings, access, create=bool(files.documents), folder=home) as service,
        undoable(service, settings, tell=print),
    ):
        return service.transfers.follow(files, force=arguments.force)


def _store(source: Snapshot | Batch, arguments: Namespace, settings: Settings) -> ImportSummary:
    """Store the facts of an export, or of another program."""
    if isinstance(source, Snapshot) and arguments.project:
        raise refused(
            "invalid_argument",
            "An export keeps its own projects. Leave out --project, and use `projects rename` "
            "afterwards.",
        )
    with (
        opened(settings, write_access(arguments), create=True) as service,
        undoable(service, settings, tell=print),
    ):
        if isinstance(source, Batch):
            return service.transfers.merge(source, with_progress)
        if arguments.merge:
            batch = Batch(source.facts, side_tables=source.side_tables)
            return service.transfers.merge(batch, with_progress, force=arguments.force)
        facts = Stream(lambda: with_progress(source.facts), len(source.facts))
        service.transfers.load(source._replace(facts=facts))
        return ImportSummary(added=len(source.facts))


def _print_summary(summary: ImportSummary, arguments: Namespace, settings: Settings) -> None:
    for origin, reason in summary.skipped:
        print(say("Skipped {origin}: {reason}", origin=origin, reason=reason))
    for rename in summary.renames:
        print(say('The project "{old}" is now "{new}".', old=rename.old, new=rename.new))
    _print_first_facts(say("Added:"), summary.first_added, total=summary.added)
    _print_first_facts(say("Changed:"), summary.first_changed, total=summary.changed)
    _print_open_questions(summary, settings)
    if arguments.merge:
        for warning in split_warnings(settings):
            print(warning)
    if summary.left_out:
        print(_LEFT_OUT(count=summary.left_out))
    if summary.left_retired:
        print(_LEFT_RETIRED(count=summary.left_retired))
    _print_totals(summary, dry_run=arguments.dry_run)


def _print_first_facts(heading: str, facts: list[Fact], *, total: int) -> None:
    if not facts:
        return
    print(heading)
    for fact in facts:
        print_fact(fact)
    if total > len(facts):
        print(say("…and {count} more.", count=total - len(facts)))


def _print_open_questions(summary: ImportSummary, settings: Settings) -> None:
    for first, second in summary.conflicts:
        print(_BOTH_CORRECTED(one=first, other=second))
    for first, second in summary.repeats:
        print(_SAY_THE_SAME(one=first, other=second))
    for old, new in summary.contrary:
        print(_OTHER_WAY_ROUND(old=old, new=new))
    flags = db_flag(settings)
    for fact, replaced in summary.forgotten_there:
        text = to_json(shorten(fact.text, 120))
        print(_FORGOTTEN_THERE(id=fact.id, text=text, flags=flags))
        if replaced and not fact.superseded_by:
            ids = ", ".join(f"#{old}" for old in replaced)
            print(say("  That makes {ids} current again.", ids=ids))


def _print_totals(summary: ImportSummary, *, dry_run: bool) -> None:
    counts = {
        phrases.COUNT_SUPERSEDED: summary.corrected,
        Message("{count} unchanged"): summary.unchanged,
        Message("{count} skipped"): len(summary.skipped) + summary.left_out + summary.left_retired,
    }
    others = further_counts(counts)
    if dry_run:
        print(_WOULD_IMPORT(added=summary.added, others=others))
    else:
        print(say("Imported {added} fact(s){others}.", added=summary.added, others=others))
