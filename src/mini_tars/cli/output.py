"""Printing at the shell: facts, remarks, progress, and commands that the user can paste.

A fact is laid out in a terminal, and is one tab-separated line in a pipe.
"""

import os
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.facts.remarks import on_checkout
from mini_tars.messages import Message, phrases, say
from mini_tars.models import Fact, Facts, kind_key

INDENT = " " * 8  # of what stands under a fact's first line

_PROGRESS_STEP = 1_000
_PLAIN_ON_WINDOWS = re.compile(r"[\w:\\/.~-]+")  # a word that needs no quotes there


def bold(text: str) -> str:
    return f"\x1b[1m{text}\x1b[0m" if _shows_styles() else text


def dim(text: str) -> str:
    return f"\x1b[2m{text}\x1b[0m" if _shows_styles() else text


def _shows_styles() -> bool:
    if os.environ.get("TERM") == "dumb" or os.environ.get("NO_COLOR"):
        return False
    if os.name == "nt" and "WT_SESSION" not in os.environ:  # which Windows Terminal sets
        return False
    return sys.stdout.isatty()


def print_fact(fact: Fact, last_note: str = "", *, dated: bool = True) -> None:
    """Print a fact with its labels and any `last_note`, never with a raw control character."""
    notes = _labels(fact) + _checkout_remarks(fact)
    if last_note:
        notes.append(last_note)
    if sys.stdout.isatty():
        _print_laid_out(fact, notes, dated=dated)
        return
    columns = [str(fact.id), fact.date, fact.project or "", fact.text, ", ".join(notes)]
    print("\t".join(escape(column) for column in columns))


def _labels(fact: Fact) -> list[str]:
    labels = []
    if kind_key(fact.kind) != "note":
        labels.append(fact.kind)
    if fact.importance > 1:
        labels.append(say("importance {importance}", importance=fact.importance))
    labels += [f"#{tag}" for tag in fact.tags]
    if fact.superseded_by:
        labels.append(phrases.FACT_SUPERSEDED(id=fact.superseded_by))
    if fact.retired:
        labels.append(say("retired on {day}", day=fact.retired))
    if fact.expires and fact.expired:
        labels.append(say("expired after {day}", day=fact.expires))
    elif fact.expires:
        labels.append(say("holds until {day}", day=fact.expires))
    return labels


def _checkout_remarks(fact: Fact) -> list[str]:
    """Return what the checkout says of a fact. In a pipe, the word `stale` is never translated."""
    if sys.stdout.isatty():
        return on_checkout(fact, stale=say("stale"))
    return on_checkout(fact)


def _print_laid_out(fact: Fact, notes: list[str], *, dated: bool) -> None:
    columns = min(shutil.get_terminal_size().columns, 110)
    width = max(columns - len(INDENT) - 1, 20)
    lines = []
    for line in fact.text.split("\n"):
        lines += textwrap.wrap(escape(line), width) or [""]

    day = fact.date if dated else ""
    details = " · ".join(detail for detail in (day, fact.project, *notes) if detail)
    lines += [dim(line) for line in textwrap.wrap(escape(details), width)]

    number = bold(f"#{fact.id}".rjust(6))
    print(number, f"\n{INDENT}".join(lines), sep="  ")


def print_heading(heading: str) -> None:
    """Print a heading after a blank line."""
    print(f"\n{heading}")


def remark(text: str) -> None:
    """Print words for a person, kept out of the data that a pipe carries."""
    print(text, file=sys.stdout if sys.stdout.isatty() else sys.stderr)


def further_counts(counts: dict[Message, int]) -> str:
    """Return each count that is not zero, after a comma."""
    return "".join(f", {wording(count=count)}" for wording, count in counts.items() if count)


def some_ids(ids: list[int], most: int = 50) -> str:
    """Return the first ids as `#1, #2`, with an ellipsis if there are more."""
    listed = ", ".join(f"#{fact_id}" for fact_id in ids[:most])
    return f"{listed}, …" if len(ids) > most else listed


def quoted(word: object) -> str:
    """Return a word of a command that the user is to paste into a shell."""
    text = str(word)
    if os.name != "nt":
        return shlex.quote(text)
    if _PLAIN_ON_WINDOWS.fullmatch(text):
        return text
    return f'"{text}"'  # cmd.exe knows no single quotes


def flag_for(name: str) -> str:
    """Return the flag for an argument or a setting: `--dry-run` for `dry_run`."""
    return "--" + name.replace("_", "-")


def list_flag(name: str, items: Sequence[str]) -> str:
    """Return a flag with a list as its value, ready to paste."""
    needs_json = any("," in item or item.startswith(("-", "[")) for item in items)
    value = to_json(list(items)) if needs_json else ",".join(items)
    return f"{flag_for(name)} {quoted(value)}"


def db_flag(settings: Settings) -> str:
    """Return the ending that makes a pasted command work on the same database as this one."""
    choice = settings.chosen.get("db")
    if not choice or choice.origin != "--db":
        return ""
    return f" --db {quoted(os.path.abspath(settings.db))}"


def with_progress(facts: Facts) -> Iterator[Fact]:
    """Yield the facts of an import. If they are many, a terminal shows how far it has got."""
    is_shown = sys.stderr.isatty() and len(facts) > _PROGRESS_STEP
    try:
        for done, fact in enumerate(facts):
            if is_shown and done % _PROGRESS_STEP == 0:
                _overwrite_line(say("Importing {done} of {total}", done=done, total=len(facts)))
            yield fact
    finally:
        if is_shown:
            _overwrite_line(" " * 50 + "\r")


def _overwrite_line(text: str) -> None:
    print(f"\r{text}", end="", file=sys.stderr, flush=True)
