"""The answer of a tool that writes."""

from mini_tars.common.text import nfc
from mini_tars.messages import Message, phrases, say
from mini_tars.vault.display import listed
from mini_tars.vault.writing.plan import Plan

_PREVIEW = Message("[Preview: nothing was written]")
_NOTHING = Message("(nothing)")


def yes_or_no(done: bool) -> str:
    return say("yes") if done else phrases.NO()


def write_answer(plan: Plan, outcome: list[str], *, preview: bool = False) -> str:
    """Return a writing tool's answer: what changed, warnings and the diff.

    The `outcome` lines say what git did.
    """
    headline = plan.headline(path=nfc(plan.shown_as or plan.path))
    lines = [f"{_PREVIEW()} {headline}" if preview else headline]
    if plan.reason:
        lines.append(say("Reason: {text}", text=plan.reason))
    for label, paths in plan.details.items():
        written = (path for path in paths if path in plan.files)
        lines.append(label(paths=listed(written, empty=_NOTHING)))
    lines += outcome
    lines += [
        say(
            "Copy of {path} as it was, with text that git does not hold: {copy}",
            path=nfc(file.origin),
            copy=nfc(copy),
        )
        for copy, file in plan.copies.items()
    ]
    lines += [plan.loss] if plan.loss else []
    lines += [phrases.WARNING(text=text) for text in plan.warnings]
    heading = say("Diff (show this to the user):") if plan.details else say("Diff:")
    return "\n".join([*lines, "", heading, plan.diff() or _NOTHING()])
