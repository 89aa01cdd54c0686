"""`mini-tars import`."""

import shlex
from argparse import Namespace

from mini_tars.cli.opening import opened, resolved
from mini_tars.cli.project import default_project
from mini_tars.cli.terminal import print_fact, with_progress
from mini_tars.common.text import shorten, to_json
from mini_tars.config import Settings
from mini_tars.facts.draft import Batch, Export
from mini_tars.facts.merging import Summary
from mini_tars.messages import commands, refusals
from mini_tars.transfer import sources
from mini_tars.transfer.collector import Collector


def import_(arguments: Namespace, settings: Settings) -> None:
    project = resolved(settings, default_project(settings))
    source = sources.read(arguments.file, Collector(settings.zone, project, settings.allow_secrets))
    if isinstance(source, Export) and arguments.project:
        raise refusals.EXPORT_PROJECT()
    with opened(settings, "copy" if arguments.dry_run else "write", create=True) as service:
        if isinstance(source, Batch):
            summary = service.merge(source, with_progress)
        elif arguments.merge:
            summary = service.merge(Batch(source.facts, ledger=source.ledger), with_progress)
        else:
            service.restore(source, with_progress)
            summary = Summary(added=len(source.facts))
    _print_changes(summary)
    _print_open_questions(summary, settings)
    if summary.left_out:
        print(commands.IMPORT_LEFT_OUT(count=summary.left_out))
    skipped = len(summary.skipped) + summary.unchanged + summary.left_out
    outcome = commands.IMPORT_REHEARSED if arguments.dry_run else commands.IMPORT_DONE
    print(outcome(added=summary.added, corrected=summary.corrected, skipped=skipped))


def _print_changes(summary: Summary) -> None:
    for rename in summary.renames:
        print(commands.IMPORT_RENAMED(old=rename.old, new=rename.new))
    for heading, facts, count in (
        (commands.IMPORT_ADDED, summary.first_added, summary.added),
        (commands.IMPORT_CHANGED, summary.first_changed, summary.changed),
    ):
        if facts:
            print(heading())
        for fact in facts:
            print_fact(fact)
        if facts and count > len(facts):
            print(commands.IMPORT_AND_MORE(count=count - len(facts)))


def _print_open_questions(summary: Summary, settings: Settings) -> None:
    for origin, reason in summary.skipped:
        print(commands.IMPORT_SKIPPED(origin=origin, reason=reason))
    for one, other in summary.conflicts:
        print(commands.IMPORT_CONFLICT(one=one, other=other))
    for old, new in summary.contrary:
        print(commands.IMPORT_CONTRARY(old=old, new=new))
    chosen = settings.chosen.get("db")
    flags = f" --db {shlex.quote(str(settings.db))}" if chosen and chosen.origin == "--db" else ""
    for fact, replaced in summary.forgotten_there:
        print(commands.IMPORT_FORGOTTEN_THERE(id=fact.id, text=to_json(shorten(fact.text, 120)), flags=flags))
        if replaced and not fact.superseded_by:
            print(commands.IMPORT_WOULD_RETURN(ids=", ".join(f"#{old}" for old in replaced)))
