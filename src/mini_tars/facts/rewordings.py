"""Telling which of a file's new rules are rewordings of rules that have left it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from mini_tars.common.text import wording
from mini_tars.facts.imported_files import Rule
from mini_tars.models import Fact, RuleMarks

_ALIKE = 65  # of 100
_ALIKE_IN_PLACE = 45  # for a rule that stands where the other stood
_SHORTEST_WITH_A_TYPO = 4  # letters; "npm" and "pnpm" are two words
# each new rule is compared with this many on either side, so that the time stays in proportion
_NEAR = 20


def rewordings(
    before: Sequence[RuleMarks],
    removed: Mapping[int, Fact | None],
    entries: Sequence[RuleMarks],
    new: Mapping[int, Rule],
) -> dict[int, int]:
    """Tell which new rules are rewordings of removed ones: places in `before`, by places in
    `entries`.

    A removed rule has no fact if that was forgotten.
    """
    pairs: dict[int, int] = {}
    by_body = defaultdict(list)  # the same words under another heading
    for at in reversed(list(removed)):
        by_body[before[at].body_mark].append(at)
    free = set(removed)
    for at in new:
        if same := by_body[entries[at].body_mark]:
            pairs[at] = same.pop()
            free.remove(pairs[at])
    facts = {at: fact for at, fact in removed.items() if fact and at in free}
    rest = {at: rule for at, rule in new.items() if at not in pairs}
    for _, at, old in sorted(_likely(before, facts, entries, rest), reverse=True):
        if at not in pairs and old in free:
            pairs[at] = old
            free.remove(old)
    return pairs


def differ_by_a_typo(one: str, other: str) -> bool:
    """Tell whether two texts differ by one slip in a longer word, which cannot reverse a rule as a
    rewording may.
    """
    from rapidfuzz.distance import OSA

    pairs = zip_longest(wording(one).split(), wording(other).split(), fillvalue="")
    changed = [pair for pair in pairs if pair[0] != pair[1]]
    if len(changed) != 1:
        return False
    return min(map(len, changed[0])) >= _SHORTEST_WITH_A_TYPO and OSA.distance(*changed[0]) == 1


def _likely(
    before: Sequence[RuleMarks],
    facts: Mapping[int, Fact],
    entries: Sequence[RuleMarks],
    new: Mapping[int, Rule],
) -> list[tuple[float, int, int]]:
    if not (facts and new):
        return []
    from rapidfuzz import fuzz

    kept = {entry.mark for entry in before} & {entry.mark for entry in entries}
    old_anchors, new_anchors, places = _anchors(before, kept), _anchors(entries, kept), list(facts)
    found = []
    for number, (at, rule) in enumerate(new.items()):
        middle = number * len(places) // len(new)
        context = rule.draft.text.removesuffix(rule.body)
        for old in places[max(middle - _NEAR, 0) : middle + _NEAR + 1]:
            # shared headings would make any two look alike
            body = facts[old].text.removeprefix(context)
            score = fuzz.token_sort_ratio(wording(body), wording(rule.body))
            if score >= (_ALIKE_IN_PLACE if old_anchors[old] == new_anchors[at] else _ALIKE):
                found.append((score, at, old))
    return found


def _anchors(entries: Sequence[RuleMarks], kept: set[str]) -> list[str]:
    """Return, for each rule, the last unchanged one before it."""
    anchors = [""]
    for entry in entries:
        anchors.append(entry.mark if entry.mark in kept else anchors[-1])
    return anchors
