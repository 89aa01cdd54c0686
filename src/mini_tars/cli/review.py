"""The command `review`: it prints each finding with the commands that settle it."""

from argparse import Namespace
from itertools import groupby

from mini_tars.cli import output
from mini_tars.cli.context import opened_here
from mini_tars.cli.output import print_fact, styled
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.facts.review import MAX_PAIRS, Finding, Review
from mini_tars.messages import cli as say
from mini_tars.messages import tools as say_tools
from mini_tars.models import Fact
from mini_tars.tools.review import as_item, skipped_item

_HEADINGS = {
    "secret": say.REVIEW_SECRET,
    "stale": say.REVIEW_STALE,
    "no_project": say.REVIEW_NO_PROJECT,
    "abandoned": say.REVIEW_ABANDONED,
    "moved": say.REVIEW_MOVED,
    "absent_path": say.REVIEW_ABSENT_PATH,
    "pair": say.REVIEW_PAIR,
    "time_bound": say.REVIEW_TIME_BOUND,
    "overridden": say.REVIEW_OVERRIDDEN,
    "unused": say.REVIEW_UNUSED,
}
_REWORD, _RETIRE = "mini-tars edit {id} --text TEXT", "mini-tars retire {id}"
_COMMANDS = {
    "secret": ("mini-tars forget {id}",),
    "no_project": ("mini-tars edit {id} --project auto",),
    "abandoned": (_RETIRE, "mini-tars remember {text}"),
    "stale": (_REWORD, _RETIRE),
    "absent_path": (_REWORD, _RETIRE),
    "moved": ("mini-tars edit {id} {files}",),
    "pair": (_RETIRE,),
    "time_bound": ("mini-tars edit {id} --expires DATE", _RETIRE),
    "overridden": ("mini-tars edit {id} --avoid PATTERNS", "mini-tars edit {id} --avoid none --avoid-editing none"),
    "unused": ("mini-tars edit {id} --keywords A,B", _RETIRE),
}
_ADD_KEYWORDS = "mini-tars edit ID --keywords A,B"


def review(arguments: Namespace, settings: Settings) -> None:
    if arguments.dismiss:
        with opened_here(settings, "write") as service:
            count = service.dismiss(arguments.dismiss)
        print(to_json({"dismissed": count}) if arguments.json else say.REVIEW_DISMISSED(count=count))
        return
    with opened_here(settings, "read") as service:
        found = service.review()
    db_flag = output.db_flag(settings)
    if not arguments.json:
        _print(found, db_flag)
        return
    items = [as_item(finding) | {"commands": _commands(finding, db_flag)} for finding in found.findings]
    items += [skipped_item(name, cause) | {"commands": []} for name, cause in found.skipped_files]
    reply = {"notice": say_tools.NOTICE(), "items": items, "without_keywords": len(found.without_keywords)}
    print(to_json(reply | ({"truncated": True} if found.more_pairs else {})))


def _print(found: Review, db_flag: str) -> None:
    for reason, findings in groupby(found.findings, lambda finding: finding.reason):
        print(styled(_HEADINGS[reason](), 1))
        for finding in findings:
            for fact in finding.facts:
                print_fact(fact, *([say.REVIEW_NOT_THERE(paths=", ".join(finding.paths))] if finding.paths else []))
            _print_commands(_commands(finding, db_flag))
    if found.more_pairs:
        print(say.REVIEW_MORE_PAIRS(count=MAX_PAIRS))
    if found.findings:
        print(say.REVIEW_OR_DISMISS())
        _print_commands([f"mini-tars review --dismiss ID{db_flag}"])
    if found.skipped_files:
        print(styled(say.REVIEW_SKIPPED_FILES(), 1))
        _print_commands([f"{name}: {cause}" for name, cause in found.skipped_files])
    if found.without_keywords:
        print(say.REVIEW_WITHOUT_KEYWORDS(count=len(found.without_keywords)))
        _print_commands([_ADD_KEYWORDS + db_flag])
    elif not (found.findings or found.skipped_files):
        print(say_tools.REVIEW_NOTHING())


def _print_commands(commands: list[str]) -> None:
    print(*(f"        {escape(command)}" for command in commands), sep="\n", end="\n\n")


def _commands(finding: Finding, db_flag: str) -> list[str]:
    """Return commands of which any one settles a finding. They are pasted into a shell, so paths are quoted."""
    commands = _COMMANDS[finding.reason]
    return [
        each.format(id=fact.id, files=_files_now(fact), text=output.quoted(fact.text)) + db_flag
        for fact in finding.facts
        for each in commands
    ]


def _files_now(fact: Fact) -> str:
    """Return the flag that gives a fact its files' present paths."""
    moves = {each.path: each.moved_to for each in fact.evidence if each.moved_to}
    return output.list_flag("files", [moves.get(path, path) for path in fact.files])
