"""Markdown tables, so that output can be pasted into the manual."""

from collections.abc import Iterable


def table(head: list[str], rows: Iterable[list[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines) + "\n"


def share(count: int, total: int) -> str:
    """A count where the total is too small for a percentage to mean much."""
    return "–" if not total else f"{count} of {total}" if total < 50 else f"{100 * count / total:.1f}"
