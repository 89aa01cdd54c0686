"""The command `review`: it prints each finding with the commands that settle it."""

from argparse import Namespace
from itertools import groupby

from mini_tars.cli import output
from mini_tars.cli.context import opened_here
from mini_tars.cli.output import INDENT, bold, print_fact
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.facts.review import MAX_PAIRS, Finding, Review
from mini_tars.messages import Message, phrases, say
from mini_tars.models import Fact
from mini_tars.tools.review import item_for_finding, skipped_item
from mini_tars.tools.tool import Reply

_HEADINGS = {
    "secret": Message(
        "Hold what looks like a credential. Erase each, and save it again without that:"
    ),
    "stale": Message("A cited file is missing or has changed:"),
    "no_project": Message(
        "Hold in every project, but cite this repository's files or stop commands. To keep one "
        "for this repository alone:"
    ),
    "abandoned": Message(
        "Saved on a branch that was deleted without being merged. Retire each, or repeat it here "
        "if it holds anyway:"
    ),
    "moved": Message("A cited file has moved:"),
    "absent_path": Message("A path in the text is not in the repository:"),
    "pair": Message(
        "These may repeat or contradict each other, and either may be wrong. Retire one at most:"
    ),
    "time_bound": Message("Worded for a while, with no last day:"),
    "overridden": Message("Stops that are usually overridden, and may be too wide:"),
    "unused": Message("Never shown or found in 90 days of use:"),
}

_REWORD = "mini-tars edit {id} --text TEXT"
_RETIRE = "mini-tars retire {id}"
_COMMANDS = {
    "secret": ("mini-tars forget {id}",),
    "no_project": ("mini-tars edit {id} --project auto",),
    "abandoned": (_RETIRE, "mini-tars remember {text}"),
    "stale": (_REWORD, _RETIRE),
    "absent_path": (_REWORD, _RETIRE),
    "moved": ("mini-tars edit {id} {files}",),
    "pair": (_RETIRE,),
    "time_bound": ("mini-tars edit {id} --expires DATE", _RETIRE),
    "overridden": (
        "mini-tars edit {id} --avoid PATTERNS",
        "mini-tars edit {id} --avoid none --avoid-editing none",
    ),
    "unused": ("mini-tars edit {id} --keywords A,B", _RETIRE),
}

_DISMISSED = Message("Dismissed {count} item(s). One returns if its fact or its evidence changes.")
_MORE_PAIRS = Message("Only the likeliest {count} pairs are listed. Settle them, and review again.")
_WITHOUT_KEYWORDS = Message(
    "Facts with no keywords: {count}. An assistant can add them through the `review` prompt, or:"
)


def review(arguments: Namespace, settings: Settings) -> None:
    if arguments.dismiss:
        _dismiss(arguments, settings)
        return
    with opened_here(settings, "read") as service:
        report = service.reviews.of()
    db_flag = output.db_flag(settings)
    if arguments.json:
        print(to_json(_as_reply(report, db_flag)))
    else:
        _print(report, db_flag)


def _dismiss(arguments: Namespace, settings: Settings) -> None:
    with opened_here(settings, "write") as service:
        count = service.reviews.dismiss(arguments.dismiss)
    if arguments.json:
        print(to_json({"dismissed": count}))
    else:
        print(_DISMISSED(count=count))


def _as_reply(report: Review, db_flag: str) -> Reply:
    items = []
    for finding in report.findings:
        items.append(item_for_finding(finding) | {"commands": _commands(finding, db_flag)})
    for name, cause in report.skipped_files:
        items.append(skipped_item(name, cause) | {"commands": []})
    reply: Reply = {
        "notice": phrases.NOTICE(),
        "items": items,
        "without_keywords": len(report.without_keywords),
    }
    if report.more_pairs:
        reply["truncated"] = True
    return reply


def _print(report: Review, db_flag: str) -> None:
    for reason, findings in groupby(report.findings, lambda finding: finding.reason):
        print(bold(_HEADINGS[reason]()))
        for finding in findings:
            _print_finding(finding, db_flag)
    if report.more_pairs:
        print(_MORE_PAIRS(count=MAX_PAIRS))
    if report.findings:
        print(say("If an item is fine as it is:"))
        _print_indented([f"mini-tars review --dismiss ID{db_flag}"])
    if report.skipped_files:
        print(bold(say("Files that give facts, and cannot be read:")))
        _print_indented([f"{name}: {cause}" for name, cause in report.skipped_files])
    if report.without_keywords:
        print(_WITHOUT_KEYWORDS(count=len(report.without_keywords)))
        _print_indented([f"mini-tars edit ID --keywords A,B{db_flag}"])
    if not (report.findings or report.skipped_files or report.without_keywords):
        print(phrases.REVIEW_NOTHING())


def _print_finding(finding: Finding, db_flag: str) -> None:
    note = ""
    if finding.paths:
        note = say("not there: {paths}", paths=", ".join(finding.paths))
    for fact in finding.facts:
        print_fact(fact, note)
    _print_indented(_commands(finding, db_flag))


def _print_indented(lines: list[str]) -> None:
    for line in lines:
        print(INDENT + escape(line))
    print()


def _commands(finding: Finding, db_flag: str) -> list[str]:
    """Return commands of which any one settles a finding.

    They are pasted into a shell, so paths are quoted.
    """
    commands = []
    for fact in finding.facts:
        files = _present_files_flag(fact)
        text = output.quoted(fact.text)
        for template in _COMMANDS[finding.reason]:
            commands.append(template.format(id=fact.id, files=files, text=text) + db_flag)
    return commands


def _present_files_flag(fact: Fact) -> str:
    """Return the flag that gives a fact its files' present paths."""
    moves = {file.path: file.moved_to for file in fact.evidence if file.moved_to}
    return output.list_flag("files", [moves.get(path, path) for path in fact.files])
