"""Printing at the shell: a fact is laid out in a terminal, and is one tab-separated line in a pipe."""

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

_PROGRESS_STEP = 1_000


def styled(text: str, code: int) -> str:
    """Return a text in bold (1) or dim (2), if the terminal can show that."""
    capable = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
    return (
        f"\x1b[{code}m{text}\x1b[0m"
        if capable and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        else text
    )


def print_fact(fact: Fact, *remarks: str, dated: bool = True) -> None:
    """Print a fact with its labels and any `remarks`, never with a raw control character."""
    notes = [
        *([] if kind_key(fact.kind) == "note" else [fact.kind]),
        *(
            [say("importance {importance}", importance=fact.importance)]
            if fact.importance > 1
            else []
        ),
        *(f"#{tag}" for tag in fact.tags),
        *([phrases.FACT_SUPERSEDED(id=fact.superseded_by)] if fact.superseded_by else []),
        *([say("retired on {day}", day=fact.retired)] if fact.retired else []),
        *(
            [
                (Message("expired after {day}") if fact.expired else Message("holds until {day}"))(
                    day=fact.expires
                )
            ]
            if fact.expires
            else []
        ),
        *checkout_remarks(fact),
        *remarks,
    ]
    if not sys.stdout.isatty():
        print(
            *map(
                escape, (str(fact.id), fact.date, fact.project or "", fact.text, ", ".join(notes))
            ),
            sep="\t",
        )
        return
    width = max(min(shutil.get_terminal_size().columns, 110) - 9, 20)
    lines = [
        part
        for line in fact.text.split("\n")
        for part in textwrap.wrap(escape(line), width) or [""]
    ]
    if details := " · ".join(filter(None, [fact.date if dated else "", fact.project, *notes])):
        lines += [styled(line, 2) for line in textwrap.wrap(escape(details), width)]
    print(styled(f"#{fact.id}".rjust(6), 1), "\n        ".join(lines), sep="  ")


def checkout_remarks(fact: Fact) -> list[str]:
    """Return what the checkout says of a fact. In a pipe, the word `stale` is never translated."""
    if sys.stdout.isatty():
        return on_checkout(fact, stale=say("stale"))
    return on_checkout(fact)


def further_counts(counts: dict[Message, int]) -> str:
    """Return each count that is not zero, after a comma."""
    return "".join(f", {wording(count=count)}" for wording, count in counts.items() if count)


def some_ids(ids: list[int], most: int = 50) -> str:
    return ", ".join(f"#{fact_id}" for fact_id in ids[:most]) + (", …" if len(ids) > most else "")


def quoted(word: object) -> str:
    """Return a word of a command that the user is to paste into a shell."""
    if os.name != "nt":
        return shlex.quote(str(word))
    # cmd.exe knows no single quotes
    return str(word) if re.fullmatch(r"[\w:\\/.~-]+", str(word)) else f'"{word}"'


def list_flag(name: str, items: Sequence[str]) -> str:
    """Return a flag with a list as its value, ready to paste."""
    is_plain = not any("," in item or item.startswith(("-", "[")) for item in items)
    return (
        f"--{name.replace('_', '-')} "
        f"{quoted(','.join(items) if is_plain else to_json(list(items)))}"
    )


def db_flag(settings: Settings) -> str:
    """Return what ends such a command, so that it works on the same database as this one."""
    chosen = settings.chosen.get("db")
    return (
        f" --db {quoted(os.path.abspath(settings.db))}"
        if chosen and chosen.origin == "--db"
        else ""
    )


def remark(text: str) -> None:
    """Print words for a person, kept out of the data that a pipe carries."""
    print(text, file=sys.stdout if sys.stdout.isatty() else sys.stderr)


def with_progress(items: Facts) -> Iterator[Fact]:
    shown = sys.stderr.isatty() and len(items) > _PROGRESS_STEP
    try:
        for done, item in enumerate(items):
            if shown and done % _PROGRESS_STEP == 0:
                print(
                    "\r" + say("Importing {done} of {total}", done=done, total=len(items)),
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
            yield item
    finally:
        if shown:
            print("\r" + " " * 50 + "\r", end="", file=sys.stderr, flush=True)
