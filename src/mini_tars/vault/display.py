"""Formatting for the vault tools' answers: lists, a note's lines and the outcome of a write."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mini_tars.common.text import escape, nfc, readable
from mini_tars.messages import Message
from mini_tars.messages import vault as say

if TYPE_CHECKING:
    from mini_tars.vault.writing.plan import Plan

_MOST_LISTED = 200


def listed(items: Iterable[str], *, most: int = _MOST_LISTED, empty: Message = say.NONE) -> str:
    """Join the distinct items with commas. Those beyond `most` are only counted."""
    distinct = list(dict.fromkeys(map(nfc, items)))
    rest = [say.AND_MORE(count=len(distinct) - most)] if len(distinct) > most else []
    return ", ".join(distinct[:most] + rest) or empty()


def shown_lines(text: str) -> list[str]:
    """Return the text's lines with control characters escaped."""
    return [escape(line.removesuffix("\r"), keep="\t") for line in readable(text).split("\n")]


def yes_or_no(done: bool) -> str:
    return say.YES() if done else say.NO()


def write_answer(plan: "Plan", outcome: list[str], *, preview: bool = False) -> str:
    """Return a writing tool's answer: what changed, warnings and the diff. The `outcome` lines say what git did."""
    headline = plan.headline(path=nfc(plan.shown_as or plan.path))
    lines = [f"{say.PREVIEW()} {headline}" if preview else headline]
    if plan.reason:
        lines.append(say.REASON(text=plan.reason))
    for label, paths in plan.details.items():
        written = (path for path in paths if path in plan.files)
        lines.append(label(paths=listed(written, empty=say.NOTHING)))
    lines += outcome
    lines += [say.COPIED(path=nfc(file.origin), copy=nfc(copy)) for copy, file in plan.copies.items()]
    lines += [plan.loss] if plan.loss else []
    lines += [say.WARNING(text=text) for text in plan.warnings]
    heading = say.DIFF_TO_SHOW() if plan.details else say.DIFF()
    return "\n".join([*lines, "", heading, plan.diff() or say.NOTHING()])
