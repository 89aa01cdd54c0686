"""The command `review`: it prints each finding with the commands that settle it."""

from argparse import Namespace
from itertools import groupby

from mini_tars.cli import output
from mini_tars.cli.context import opened_here
from mini_tars.cli.output import print_fact, styled
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.facts.review import MAX_PAIRS, Finding, Review
from mini_tars.messages import Message, phrases, say
from mini_tars.models import Fact
from mini_tars.tools.review import as_item, skipped_item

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
    "overridden": (
        "mini-tars edit {id} --avoid PATTERNS",
        "mini-tars edit {id} --avoid none --avoid-editing none",
    ),
    "unused": ("mini-tars edit {id} --keywords A,B", _RETIRE),
}
_ADD_KEYWORDS = "mini-tars edit ID --keywords A,B"


def review(arguments: Namespace, settings: Settings) -> None:
    if arguments.dismiss:
        with opened_here(settings, "write") as service:
            count = service.reviews.dismiss(arguments.dismiss)
        print(
            to_json({"dismissed": count})
            if arguments.json
            else say(
                "Dismissed {count} item(s). One returns if its fact or its evidence changes.",
                count=count,
            )
        )
        return
    with opened_here(settings, "read") as service:
        found = service.reviews.of()
    db_flag = output.db_flag(settings)
    if not arguments.json:
        _print(found, db_flag)
        return
    items = [
        as_item(finding) | {"commands": _commands(finding, db_flag)} for finding in found.findings
    ]
    items += [skipped_item(name, cause) | {"commands": []} for name, cause in found.skipped_files]
    reply = {
        "notice": phrases.NOTICE(),
        "items": items,
        "without_keywords": len(found.without_keywords),
    }
    print(to_json(reply | ({"truncated": True} if found.more_pairs else {})))


def _print(found: Review, db_flag: str) -> None:
    for reason, findings in groupby(found.findings, lambda finding: finding.reason):
        print(styled(_HEADINGS[reason](), 1))
        for finding in findings:
            for fact in finding.facts:
                print_fact(
                    fact,
                    *(
                        [say("not there: {paths}", paths=", ".join(finding.paths))]
                        if finding.paths
                        else []
                    ),
                )
            _print_commands(_commands(finding, db_flag))
    if found.more_pairs:
        print(
            say(
                "Only the likeliest {count} pairs are listed. Settle them, and review again.",
                count=MAX_PAIRS,
            )
        )
    if found.findings:
        print(say("If an item is fine as it is:"))
        _print_commands([f"mini-tars review --dismiss ID{db_flag}"])
    if found.skipped_files:
        print(styled(say("Files that give facts, and cannot be read:"), 1))
        _print_commands([f"{name}: {cause}" for name, cause in found.skipped_files])
    if found.without_keywords:
        print(
            say(
                "Facts with no keywords: {count}. An assistant can add them through the `review` "
                "prompt, or:",
                count=len(found.without_keywords),
            )
        )
        _print_commands([_ADD_KEYWORDS + db_flag])
    elif not (found.findings or found.skipped_files):
        print(phrases.REVIEW_NOTHING())


def _print_commands(commands: list[str]) -> None:
    print(*(f"        {escape(command)}" for command in commands), sep="\n", end="\n\n")


def _commands(finding: Finding, db_flag: str) -> list[str]:
    """Return commands of which any one settles a finding.

    They are pasted into a shell, so paths are quoted.
    """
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
