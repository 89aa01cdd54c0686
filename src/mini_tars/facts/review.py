"""What in a memory needs a look. Facts go in, findings come out, and nothing is changed."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from mini_tars.facts.citations import MAX_FILES, Checkout
from mini_tars.facts.time_bound import is_time_bound
from mini_tars.models import Fact

MAX_PAIRS = 50

Reason = Literal["stale", "absent_path", "pair", "time_bound"]


class Finding(NamedTuple):
    reason: Reason
    facts: tuple[Fact, ...]  # one, or a pair with the older first
    paths: tuple[str, ...] = ()  # named in the text, and not there


class Review(NamedTuple):
    findings: list[Finding]  # by reason, the surest first
    more_pairs: bool  # than are listed
    without_keywords: list[Fact]
    changed_files: Sequence[tuple[Path, str]] = ()  # since their import, each with its project


def review(
    facts: Sequence[Fact], pairs: Iterable[tuple[int, int]], checkout_of: Callable[[Fact], Checkout | None]
) -> Review:
    """`facts` are active, and `pairs` are ids of facts on one subject, likeliest first."""
    findings = [Finding("stale", (fact,)) for fact in facts if fact.stale]
    for fact in facts:
        checkout = None if fact.stale else checkout_of(fact)
        if checkout and (paths := checkout.absent_paths_in(fact.text)):
            findings.append(Finding("absent_path", (fact,), tuple(paths[:MAX_FILES])))

    # A fact whose correction is dated in the future is settled already.
    unlinked = {fact.id: fact for fact in facts if not fact.superseded_by}
    known = ([unlinked[each] for each in pair] for pair in pairs if all(each in unlinked for each in pair))
    alike = [pair for pair in known if not _of_one_rule_file(*pair)]
    findings += [Finding("pair", tuple(sorted(pair, key=_age))) for pair in alike[:MAX_PAIRS]]
    endless = (fact for fact in unlinked.values() if not fact.expires)
    findings += [Finding("time_bound", (fact,)) for fact in sorted(endless, key=_age) if is_time_bound(fact.text)]
    return Review(findings, len(alike) > MAX_PAIRS, [fact for fact in facts if not fact.keywords])


def _of_one_rule_file(one: Fact, other: Fact) -> bool:
    """Rules repeat their headings, which makes neighbours look alike."""
    first, second = ((fact.meta or {}).get("file") if fact.source == "rules" else None for fact in (one, other))
    return bool(first) and first == second


def _age(fact: Fact) -> tuple[str, str, int]:
    return fact.date, fact.created_at, fact.id
