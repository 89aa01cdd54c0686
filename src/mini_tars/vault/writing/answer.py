"""The answer of a tool that writes."""

from mini_tars.common.text import nfc
from mini_tars.messages import Message, phrases, say
from mini_tars.vault.display import listed
from mini_tars.vault.writing.plan import Plan

_NOTHING = Message("(nothing)")


def yes_or_no(done: bool) -> str:
    return say("yes") if done else phrases.NO()


def write_answer(plan: Plan, git_lines: list[str], *, preview: bool = False) -> str:
    """Return a writing tool's answer: what changed, what git did, the warnings and the diff."""
    headline = plan.headline(path=nfc(plan.shown_as or plan.path))
    if preview:
        headline = say("[Preview: nothing was written]") + " " + headline
    lines = [headline]
    if plan.reason:
        lines.append(say("Reason: {text}", text=plan.reason))
    for label, paths in plan.details.items():
        written = [path for path in paths if path in plan.files]
        lines.append(label(paths=listed(written, empty=_NOTHING)))
    lines += git_lines

    for copy, file in plan.copies.items():
        lines.append(
            say(
                "Copy of {path} as it was, with text that git does not hold: {copy}",
                path=nfc(file.origin),
                copy=nfc(copy),
            )
        )
    if plan.loss:
        lines.append(plan.loss)
    lines += [phrases.WARNING(text=text) for text in plan.warnings]

    lines.append("")
    if plan.details:
        lines.append(say("Diff (show this to the user):"))
    else:
        lines.append(say("Diff:"))
    lines.append(plan.diff() or _NOTHING())
    return "\n".join(lines)
